import * as Effect from "effect/Effect"
import { isTerminal } from "../../domain/route/states.ts"
import { newestRoute } from "../../domain/state/segments.ts"
import { plural } from "../../domain/text.ts"
import { ClaimHeld, LeaseLost } from "../../services/lease.ts"
import { onDisk } from "../files.ts"
import type { CloneLease } from "./clone-lease.ts"
import { makeExchange, REFUSALS, type Tenure } from "./exchange.ts"
import { type Keeper, warnOf } from "./keeper.ts"
import { fetchWork, mirrorState } from "./mirror.ts"
import * as Leases from "./remote-lease.ts"
import { backOff, type Remote } from "./remote.ts"
import { sharedFence } from "./shared-fence.ts"
import { asUnavailable, type Store } from "./store.ts"

/** How a claim treats a lease that is held: it takes it, watches one that is in doubt, or leaves it. */
type Manner = "force" | "watch" | "leave"

const WATCH_POLLS = 20

const clockWarning = (issue: string, skewMs: number): string =>
  `The clock of the runner that holds ${issue} is ${plural(Math.round(Math.abs(skewMs) / 60_000), "minute")} ` +
  `${skewMs > 0 ? "ahead of" : "behind"} this one. Claims stay safe, but set both clocks right.`

/** The keeper of a clone whose runners share a remote with others. */
export const makeSharedKeeper = (store: Store, remote: Remote): Keeper => {
  const { plumbing, holders } = store
  const exchange = makeExchange(store, remote)
  let shipped = false
  const said = new Set<string>()
  const sayOnce = (key: string, message: string): Effect.Effect<void> =>
    said.has(key) ? Effect.void : Effect.logWarning(message).pipe(Effect.tap(() => said.add(key)))

  const mayTake = Effect.fnUntraced(function* (issue: string, seen: Leases.SeenLease | null, manner: Manner) {
    // We hold the clone's lease, so one of our own on the remote is only a release that failed.
    if (seen === null || manner === "force" || holders.isOurs(seen.terms?.token ?? "")) return true
    const { expiry, leaseMs, skewMs } = yield* Leases.standingOf(store, issue, seen)
    if (skewMs !== null) yield* sayOnce(`clock ${seen.terms?.token}`, clockWarning(issue, skewMs))
    if (expiry === "expired") return true
    if (expiry === "live" || manner === "leave") return yield* new ClaimHeld({ issue })
    const waiting = `The runner that holds ${issue} may have gone. Watching its lease for up to ${Math.ceil(leaseMs / 2000)} s.`
    yield* sayOnce(`watch ${seen.id}`, waiting)
    yield* Effect.sleep(leaseMs / WATCH_POLLS)
    return false
  })

  /** `won` is told as soon as the lease is ours, so that it is released whatever happens next. */
  const contend = Effect.fnUntraced(function* (lease: CloneLease, manner: Manner, won: (id: string) => void) {
    const { issue, token } = lease
    // With no lease known, the push alone tells whether there is one.
    if ((yield* Leases.seenLease(store, issue)) !== null) yield* exchange.refresh
    for (let refusals = 0; ;) {
      const seen = yield* Leases.seenLease(store, issue)
      if (seen?.terms?.token === token) return won(seen.id)
      if (yield* mayTake(issue, seen, manner)) {
        const [to = ""] = yield* plumbing.commit([Leases.leaseDraft(store, lease)])
        const refusal = yield* remote.push([{ ref: Leases.leaseRef(issue), from: seen?.id ?? null, to }]).pipe(
          Effect.tap((refused) => (refused === null ? won(to) : undefined)),
          Effect.uninterruptible,
        )
        if (refusal === null) {
          holders.nudge(seen?.terms?.token ?? "")
          return yield* exchange.refresh
        }
        if (refusal.stale.length === 0) {
          if (++refusals >= REFUSALS) return yield* refusal.error
          yield* backOff(refusals)
        }
      }
      yield* exchange.refresh
    }
  })

  const release = (tenure: Tenure): Effect.Effect<void> =>
    Effect.andThen(tenure.lease.renew, exchange.ship({ tenure, release: true })).pipe(
      Effect.catchAll((error) => (error instanceof LeaseLost ? Effect.void : warnOf(error))),
    )

  const take = Effect.fnUntraced(function* (issue: string, manner: Manner) {
    yield* Effect.addFinalizer(() => Effect.catchAll(store.clearStored(issue), warnOf))
    const tenure: Tenure = { lease: yield* store.leases.take(issue, manner === "force"), id: "" }
    yield* Effect.addFinalizer(() => (tenure.id === "" ? Effect.void : release(tenure)))
    yield* contend(tenure.lease, manner, (id) => (tenure.id = id))
    shipped = true
    return tenure
  })

  /** The issues with state that a dead or cut-off runner never pushed, or with a lease that one left. */
  const abandoned = Effect.gen(function* () {
    const issues = new Set((yield* store.pending()).keys())
    const listed = yield* store.git.run(["for-each-ref", "--format=%(objectname)", Leases.SEEN_LEASES])
    if (listed === "") yield* Leases.forgetSightings(store)
    for (const id of listed.match(/\w+/g) ?? []) {
      const seen = yield* Leases.leaseAt(store, id)
      if (!seen?.terms) continue
      const { issue, token } = seen.terms
      if (holders.isOurs(token) || (yield* Leases.standingOf(store, issue, seen)).expiry === "expired")
        issues.add(issue)
    }
    return yield* onDisk(() => [...issues].filter((issue) => store.leases.holder(issue) === undefined))
  })

  const flush = Effect.gen(function* () {
    const documents = yield* onDisk(store.writeAhead.documents)
    const summarize = shipped || documents.values.size > 0
    // With no lease of its own, it has none to lose.
    yield* Effect.catchTag(exchange.ship({ summarize }), "LeaseLost", Effect.die)
    shipped = false
    yield* mirrorState(store)
  })

  return {
    refresh: Effect.mapError(exchange.refresh, asUnavailable),
    flush,
    sync: Effect.gen(function* () {
      yield* exchange.refresh
      yield* store.snapshot
      yield* mirrorState(store)
      yield* store.clearStored()
      for (const issue of yield* abandoned) {
        yield* Effect.catchTag(Effect.scoped(take(issue, "leave")), "ClaimHeld", () => Effect.void)
      }
      yield* flush
    }),
    take: Effect.fnUntraced(function* (issue, force) {
      const tenure = yield* take(issue, force ? "force" : "watch")
      const route = newestRoute(yield* store.history(issue))
      if (route !== undefined && !isTerminal(route.state)) yield* fetchWork(store, remote, route)
      return sharedFence(store, exchange, tenure)
    }),
  }
}
