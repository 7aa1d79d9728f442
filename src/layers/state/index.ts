import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { RouteEvent } from "../../domain/route/events.ts"
import { extend } from "../../domain/state/extend.ts"
import { isDocumentPath } from "../../domain/state/layout.ts"
import { scrub } from "../../domain/state/scrub.ts"
import { newestRoute, type Segment } from "../../domain/state/segments.ts"
import { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { Documents, Journal } from "../../services/journal.ts"
import { Lease } from "../../services/lease.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { onDisk } from "../files.ts"
import { type Claims, makeClaims } from "./claims.ts"
import type { CloneLease } from "./clone-lease.ts"
import { randomId } from "./holder.ts"
import { type Fenced, warnOf } from "./keeper.ts"
import { makeLocalKeeper } from "./local-keeper.ts"
import { documentIn, documentsIn } from "./reading.ts"
import { makeRefWriter } from "./ref-writer.ts"
import { makeRemote } from "./remote.ts"
import { makeSharedKeeper } from "./shared-keeper.ts"
import { asUnavailable, makeStore, type Store } from "./store.ts"
import { tidy } from "./tidy.ts"

const journalOf = (
  store: Store,
  claims: Claims,
  traffic: Pick<Journal["Type"], "refresh" | "sync">,
): Journal["Type"] => {
  const write = (lease: CloneLease, segment: Segment): Fenced<void> =>
    lease.during(onDisk(() => store.writeAhead.append(lease.token, lease.issue, [segment])))

  const compose = Effect.fnUntraced(function* (issue: string, bead: string, raw: ReadonlyArray<RouteEvent>) {
    const { head, routes } = yield* store.history(issue)
    const events = scrub(raw, store.project.redact)
    const segment: Segment = { id: randomId(), after: head, issue, bead, events }
    return { segment, route: extend(routes.get(bead), events) }
  })

  const vouchFor = (lease: CloneLease, captures: ReadonlyArray<string>): Fenced<void> =>
    Effect.flatMap(store.history(lease.issue), ({ head }) =>
      write(lease, { id: randomId(), after: head, issue: lease.issue, bead: null, events: [], captures }),
    )

  return {
    ...traffic,
    index: store.index,
    read: (beads) => store.read(beads, (route) => route),
    scan: store.scan,
    latest: (issue) => Effect.map(store.history(issue), newestRoute),
    append: (claim, bead, events) =>
      claims.under(claim, ({ lease }) =>
        Effect.flatMap(compose(claim.issue, bead, events), ({ segment, route }) =>
          Effect.as(write(lease, segment), route),
        ),
      ),
    checkpoint: (claim, captures = []) =>
      claims.under(claim, ({ lease, checkpoint }) =>
        captures.length === 0 || store.project.remote === null
          ? checkpoint
          : Effect.andThen(vouchFor(lease, captures), checkpoint),
      ),
    publish: (claim, bead, events, moves) =>
      claims.under(claim, ({ publish }) =>
        Effect.flatMap(compose(claim.issue, bead, events), ({ segment, route }) =>
          // Once begun it is seen to its end, so that the caller never has to guess whether it happened.
          Effect.as(Effect.uninterruptible(publish(segment, moves)), route),
        ),
      ),
  }
}

const documentsOf = (store: Store, written: () => void): Documents["Type"] => {
  const pending = onDisk(() => store.writeAhead.documents().values)
  const get: Documents["Type"]["get"] = (path) =>
    Effect.flatMap(Effect.zip(pending, store.snapshot), ([values, snapshot]) => documentIn(snapshot, values, path))
  return {
    get,
    list: (folder) =>
      Effect.flatMap(Effect.zip(pending, store.snapshot), ([values, snapshot]) =>
        documentsIn(snapshot, values, folder.replace(/\/$/, "")),
      ),
    put: Effect.fnUntraced(function* (path, raw) {
      if (!isDocumentPath(path)) {
        const problem = `${JSON.stringify(path)} cannot name a file of the state.`
        return yield* new Unavailable({ service: "state", problem, fix: "Use a short name of letters and digits." })
      }
      const value = raw === undefined ? undefined : scrub(raw, store.project.redact)
      if (JSON.stringify(value) === JSON.stringify(yield* Effect.mapError(get(path), asUnavailable))) return
      yield* onDisk(() => store.writeAhead.put(path, value))
      written()
    }),
  }
}

/** The journal, the documents and the leases, in the user's git repository and on its remote if it has one. */
export const StateLive: Layer.Layer<Journal | Documents | Lease, never, Git | Process | Project> = Layer.scopedContext(
  Effect.gen(function* () {
    const [project, processes] = [yield* Project, yield* Process]
    const store = makeStore(yield* Git, project, yield* makeRefWriter)
    const remote = project.remote === null ? null : makeRemote(store, project.remote)
    const keeper = remote === null ? makeLocalKeeper(store) : makeSharedKeeper(store, remote)
    const claims = makeClaims(keeper)

    let unsynced = false
    const written = (): void => void (unsynced = true)
    const sync = Effect.gen(function* () {
      const worked = unsynced
      unsynced = false
      yield* keeper.sync
      if (worked) yield* Effect.catchAll(tidy(store, remote, processes), warnOf)
    })
    // For a command that never syncs, and a cycle that a signal stops.
    yield* Effect.addFinalizer(() => (unsynced ? Effect.catchAll(keeper.flush, warnOf) : Effect.void))

    return Context.make(Journal, journalOf(store, claims, { refresh: keeper.refresh, sync })).pipe(
      Context.add(Documents, documentsOf(store, written)),
      Context.add(Lease, { claim: (issue, options) => Effect.tap(claims.claim(issue, options), written) }),
    )
  }),
)
