import * as Effect from "effect/Effect"
import { RENEWALS } from "../../domain/state/expiry.ts"
import { newestRoute } from "../../domain/state/segments.ts"
import { LeaseLost } from "../../services/lease.ts"
import type { Exchange, Tenure } from "./exchange.ts"
import { nudged } from "./holder.ts"
import { branchRef, type Fence, refuseCheckedOut } from "./keeper.ts"
import { mirrorMove } from "./mirror.ts"
import type { Store } from "./store.ts"

const CLOCK_POLL_MS = 1000

/** What a claim can do while it holds a lease on the remote. */
export const sharedFence = (store: Store, exchange: Exchange, tenure: Tenure): Fence => {
  const { plumbing } = store
  const { lease } = tenure
  const leaseMs = store.project.config.lease
  const checkpoint = Effect.andThen(lease.renew, exchange.ship({ tenure }))

  // By the wall clock, since timers stand still while a machine sleeps.
  let triedAt = Date.now()
  const silentFor = (ms: number): boolean => Math.abs(Date.now() - triedAt) >= ms
  const due = Effect.repeat(Effect.sleep(Math.min(leaseMs / RENEWALS, CLOCK_POLL_MS)), {
    until: () => silentFor(leaseMs / RENEWALS),
  })
  // While the remote is away the work goes on: should the lease pass to another, no push of ours will go through.
  const renew = checkpoint.pipe(
    Effect.catchAll((error) => (error instanceof LeaseLost ? error : Effect.void)),
    Effect.tap(() => (triedAt = Date.now())),
  )

  return {
    lease,
    checkpoint,
    publish: Effect.fnUntraced(function* (segment, moves) {
      yield* lease.renew
      for (const { branch, to } of moves) {
        const here = yield* plumbing.resolve(branchRef(branch))
        if (here !== null && here !== to) yield* refuseCheckedOut(plumbing, branch)
      }
      yield* exchange.ship({ tenure, segment, moves })
      const route = newestRoute(yield* store.history(lease.issue))
      yield* Effect.forEach(moves, (move) => mirrorMove(store, route, move))
    }),
    confirm: Effect.suspend(() => (silentFor(leaseMs / 2) ? renew : Effect.void)),
    keepAlive: Effect.forever(Effect.andThen(Effect.race(due, nudged), renew)),
  }
}
