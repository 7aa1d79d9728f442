import { groupBy } from "effect/Array"
import * as Context from "effect/Context"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import { redact } from "../../domain/redaction.ts"
import type { RouteEvent } from "../../domain/route/events.ts"
import type { Route } from "../../domain/route/route.ts"
import { latestByIssue, type RouteSummary, summaryOf } from "../../domain/route/summary.ts"
import { extend } from "../../domain/state/extend.ts"
import { scrub } from "../../domain/state/scrub.ts"
import { digestsOf } from "../../domain/state/digests.ts"
import { linesOf } from "../../domain/state/segments.ts"
import { branchMoved, Documents, Journal } from "../../services/journal.ts"
import { type Claim, ClaimHeld, Lease, LeaseLost } from "../../services/lease.ts"

/** What the runners of a test share, in place of a git repository. */
export interface MemoryState {
  /** By bead. */
  readonly routes: Map<string, Route>
  readonly documents: Map<string, unknown>
  /** The commit of each published branch. */
  readonly branches: Map<string, string>
  /** By issue. `revoke` tells the holder that it has lost the lease; deleting the entry alone does not. */
  readonly leases: Map<string, { readonly claim: Claim; readonly revoke: () => void }>
}

export const emptyMemoryState = (): MemoryState => ({
  routes: new Map(),
  documents: new Map(),
  branches: new Map(),
  leases: new Map(),
})

const journalOver = ({ routes, branches, leases }: MemoryState): Journal["Type"] => {
  const index = (): ReadonlyArray<RouteSummary> => [...routes.values()].map(summaryOf)
  const held = (claim: Claim): Effect.Effect<void, LeaseLost> =>
    Effect.suspend(() =>
      leases.get(claim.issue)?.claim === claim ? Effect.void : new LeaseLost({ issue: claim.issue }),
    )
  const record = (bead: string, events: ReadonlyArray<RouteEvent>): Route => {
    const route = extend(routes.get(bead), scrub(events, redact))
    routes.set(bead, route)
    return route
  }
  const read: Journal["Type"]["read"] = (beads) => Effect.sync(() => beads.flatMap((bead) => routes.get(bead) ?? []))
  const linesFor = (own: ReadonlyArray<Route>): Uint8Array =>
    Buffer.from(
      linesOf(
        own.map(({ opened: { issue, bead }, events }, at) => ({
          id: bead,
          after: own[at - 1]?.opened.bead ?? null,
          issue,
          bead,
          events,
        })),
      ),
    )
  return {
    refresh: Effect.void,
    sync: Effect.void,
    index: Effect.sync(index),
    read,
    scan: (now, keep) =>
      Effect.sync(() =>
        Object.values(groupBy(routes.values(), ({ opened }) => `:${opened.issue}`)).map((own) =>
          keep(digestsOf(own, now), linesFor(own)),
        ),
      ),
    latest: (issue) =>
      Effect.sync(() => {
        const summary = latestByIssue(index()).get(issue)
        return summary && routes.get(summary.bead)
      }),
    append: (claim, bead, events) => Effect.map(held(claim), () => record(bead, events)),
    checkpoint: held,
    publish: (claim, bead, events, moves) =>
      Effect.flatMap(held(claim), () => {
        const refused = moves.find(({ branch, from, to }) => ![from, to].includes(branches.get(branch) ?? null))
        if (refused !== undefined) return Effect.fail(branchMoved(refused.branch))
        for (const { branch, to } of moves) {
          if (to === null) branches.delete(branch)
          else branches.set(branch, to)
        }
        return Effect.succeed(record(bead, events))
      }),
  }
}

const documentsOver = ({ documents }: MemoryState): Documents["Type"] => ({
  get: (path) => Effect.sync(() => documents.get(path)),
  list: (folder) =>
    Effect.sync(() => new Map([...documents].filter(([path]) => path.startsWith(folder.replace(/\/?$/, "/"))))),
  put: (path, value) =>
    Effect.sync(() => {
      if (value === undefined) documents.delete(path)
      else documents.set(path, scrub(value, redact))
    }),
})

const leaseOver = ({ leases }: MemoryState): Lease["Type"] => ({
  claim: (issue, options) =>
    Effect.acquireRelease(
      Effect.flatMap(Deferred.make<never, LeaseLost>(), (lost) => {
        const holder = leases.get(issue)
        if (holder !== undefined && options?.force !== true) return Effect.fail(new ClaimHeld({ issue }))
        const claim: Claim = { issue, lost: Deferred.await(lost) }
        leases.set(issue, { claim, revoke: () => Deferred.unsafeDone(lost, Exit.fail(new LeaseLost({ issue }))) })
        holder?.revoke()
        return Effect.succeed(claim)
      }),
      (claim) => Effect.sync(() => leases.get(issue)?.claim === claim && leases.delete(issue)),
    ),
})

/** One runner's journal, documents and leases, over a state that a test can inspect and other runners can share. */
export const stateOver = (state: MemoryState): Layer.Layer<Journal | Documents | Lease> =>
  Layer.succeedContext(
    Context.make(Journal, journalOver(state)).pipe(
      Context.add(Documents, documentsOver(state)),
      Context.add(Lease, leaseOver(state)),
    ),
  )

/** Empty each time that it is built. */
export const memoryState: Layer.Layer<Journal | Documents | Lease> = Layer.suspend(() => stateOver(emptyMemoryState()))
