import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import type { Unavailable } from "../../services/errors.ts"
import { type Claim, type Lease, LeaseLost } from "../../services/lease.ts"
import type { Fence, Fenced, Keeper } from "./keeper.ts"
import { asUnavailable } from "./store.ts"

const POLL_MS = 500

export interface Claims {
  readonly claim: Lease["Type"]["claim"]
  /** Runs an act for a claim that is still open and not known to be lost. A claim's acts run one at a time. */
  readonly under: <A>(claim: Claim, act: (fence: Fence) => Fenced<A>) => Effect.Effect<A, LeaseLost | Unavailable>
}

interface Open {
  readonly fence: Fence
  readonly turn: Effect.Semaphore
  readonly lose: (lost: LeaseLost) => Effect.Effect<unknown>
}

export const makeClaims = (keeper: Keeper): Claims => {
  const open = new Map<Claim, Open>()

  const begin = Effect.fnUntraced(function* (issue: string, force: boolean) {
    const fence = yield* keeper.take(issue, force)
    const lost = yield* Deferred.make<never, LeaseLost>()
    const claim: Claim = { issue, lost: Deferred.await(lost) }
    const lose: Open["lose"] = (error) => Effect.suspend(() => (open.delete(claim), Deferred.fail(lost, error)))
    yield* Effect.acquireRelease(
      Effect.sync(() => open.set(claim, { fence, turn: Effect.unsafeMakeSemaphore(1), lose })),
      () => Effect.sync(() => open.delete(claim)),
    )
    const poll = fence.lease.renew.pipe(
      Effect.catchTag("Unavailable", () => Effect.void),
      Effect.delay(POLL_MS),
      Effect.forever,
    )
    for (const watch of [poll, fence.keepAlive]) {
      yield* watch.pipe(Effect.catchAll(lose), Effect.interruptible, Effect.forkScoped)
    }
    return claim
  })

  return {
    claim: Effect.fnUntraced(function* (issue, options) {
      // A claim that fails half way gives back at once what it had taken.
      const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
      return yield* begin(issue, options?.force === true).pipe(
        Scope.extend(scope),
        Effect.onError((cause) => Scope.close(scope, Exit.failCause(cause))),
        Effect.mapError(asUnavailable),
      )
    }),
    under: (claim, act) =>
      Effect.suspend(() => {
        const held = open.get(claim)
        if (held === undefined) return new LeaseLost({ issue: claim.issue })
        return Effect.andThen(held.fence.confirm, () => act(held.fence)).pipe(
          held.turn.withPermits(1),
          Effect.mapError(asUnavailable),
          Effect.tapErrorTag("LeaseLost", held.lose),
        )
      }),
  }
}
