import { rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Route } from "../../domain/route/route.ts"
import { type IndexEntry, withRoutes } from "../../domain/state/entries.ts"
import { STATE_BRANCH } from "../../domain/state/layout.ts"
import { type History, missingFrom } from "../../domain/state/segments.ts"
import { BadInput, Unavailable } from "../../services/errors.ts"
import type { Git } from "../../services/git.ts"
import type { Journal } from "../../services/journal.ts"
import type { Project } from "../../services/project.ts"
import { onDisk } from "../files.ts"
import { type CloneLeases, makeCloneLeases } from "./clone-lease.ts"
import { type Holders, makeHolders } from "./holder.ts"
import { makePlumbing, type Plumbing } from "./plumbing.ts"
import { historyIn, type PendingSegments, scanIssues, scanRoutes } from "./reading.ts"
import type { RefWriter } from "./ref-writer.ts"
import { makeSnapshots, type Snapshot } from "./snapshot.ts"
import { makeWriteAhead, type PendingFile, segmentsByIssue, type WriteAhead } from "./write-ahead.ts"

export const STATE_REF = `refs/heads/${STATE_BRANCH}`

type Read<A> = Effect.Effect<A, BadInput | Unavailable>

/** This clone's copy of the state: the branch, with what is pending laid over it. */
export interface Store {
  readonly git: Git["Type"]
  readonly project: Project["Type"]
  readonly plumbing: Plumbing
  readonly holders: Holders
  readonly leases: CloneLeases
  readonly writeAhead: WriteAhead
  /** Where this clone last saw the remote's state. */
  readonly trackingRef: string
  readonly open: (commit: string | null) => Read<Snapshot>
  /** Read what is pending first: it is deleted only after the branch has it. */
  readonly snapshot: Read<Snapshot>
  readonly pending: (issue?: string) => Effect.Effect<PendingSegments, Unavailable>
  readonly history: (issue: string) => Read<History>
  readonly index: Read<ReadonlyArray<IndexEntry>>
  /** What `keep` takes from each of these routes. */
  readonly read: <A>(beads: ReadonlyArray<string>, keep: (route: Route) => A) => Read<ReadonlyArray<A>>
  readonly scan: Journal["Type"]["scan"]
  /** Deletes the pending files that the branch now holds and that no claim can add to. */
  readonly clearStored: (issue?: string) => Read<void>
}

/** For the calls that cannot fail with `BadInput`. A cycle has met the same refusal earlier, in `sync`. */
export const asUnavailable = <E>(error: E | BadInput): Exclude<E, BadInput> | Unavailable =>
  error instanceof BadInput
    ? new Unavailable({ service: "state", problem: error.problem, fix: error.fix })
    : (error as Exclude<E, BadInput>)

const trackingRefOf = (remote: string): string =>
  /^\w[\w-]*$/.test(remote) ? `refs/remotes/${remote}/${STATE_BRANCH}` : `refs/school/remote/${STATE_BRANCH}`

export const makeStore = (git: Git["Type"], project: Project["Type"], writeRefs: RefWriter): Store => {
  const plumbing = makePlumbing(git, project, writeRefs)
  const holders = makeHolders()
  const leases = makeCloneLeases(join(project.storeDir, "leases"), project.config.lease, holders)
  const writeAhead = makeWriteAhead(join(project.storeDir, "pending"))
  const open = makeSnapshots(git)
  const trackingRef = trackingRefOf(project.remote ?? "origin")
  // In order of authority. A fresh clone has only the last.
  const refs = new Set([...(project.remote === null ? [] : [trackingRef]), STATE_REF, trackingRefOf("origin")])

  const snapshot = Effect.gen(function* () {
    for (const ref of refs) {
      const commit = yield* plumbing.resolve(ref)
      if (commit !== null) return yield* open(commit)
    }
    return yield* open(null)
  })
  const pending: Store["pending"] = (issue) => onDisk(() => segmentsByIssue(writeAhead.files(issue)))

  // The index is asked for after most appends, and each changes one issue.
  let folded = new Map<string, History>()
  const view = Effect.gen(function* () {
    const segments = yield* pending()
    const stored = yield* snapshot
    const histories = new Map<string, History>()
    for (const [issue, own] of segments) {
      const key = `${stored.commit} ${own.map(({ id }) => id).join()}`
      histories.set(key, folded.get(key) ?? (yield* historyIn(stored, segments, issue)))
    }
    folded = histories
    const routes = [...histories.values()].flatMap((history) => [...history.routes.values()])
    return { segments, stored, index: withRoutes(yield* stored.index, routes) }
  })

  const byBead = new WeakMap<ReadonlyArray<IndexEntry>, ReadonlyMap<string, IndexEntry>>()

  const isClosed = ({ token, segments: [first] }: PendingFile): boolean =>
    first === undefined ? holders.fate(token) === "dead" : leases.holder(first.issue) !== token

  return {
    git,
    project,
    plumbing,
    holders,
    leases,
    writeAhead,
    trackingRef,
    open,
    snapshot,
    pending,
    history: Effect.fnUntraced(function* (issue) {
      const segments = yield* pending(issue)
      return yield* historyIn(yield* snapshot, segments, issue)
    }),
    index: Effect.map(view, ({ index }) => index),
    scan: (now, keep) =>
      Effect.flatMap(Effect.zip(pending(), snapshot), ([segments, stored]) => scanIssues(stored, segments, now, keep)),
    read: (beads, keep) =>
      Effect.gen(function* () {
        if (beads.length === 0) return []
        const { segments, stored, index } = yield* view
        const found = byBead.get(index) ?? new Map(index.map((entry) => [entry.bead, entry]))
        byBead.set(index, found)
        return yield* scanRoutes(
          stored,
          segments,
          beads.flatMap((bead) => found.get(bead) ?? []),
          keep,
        )
      }),
    clearStored: Effect.fnUntraced(function* (issue) {
      const closed = yield* onDisk(() => {
        const paths = new Set(writeAhead.files(issue).flatMap((file) => (isClosed(file) ? file.path : [])))
        // A claim may have added its last line between that reading and its end.
        return writeAhead.files(issue).filter(({ path }) => paths.has(path))
      })
      if (closed.length === 0) return
      const stored = yield* snapshot
      for (const { path, segments, torn } of closed) {
        const owner = segments[0]?.issue
        if (owner !== undefined && missingFrom(yield* stored.segments(owner), segments).length > 0) continue
        if (torn > 0) {
          yield* Effect.logWarning(
            `The journal${owner === undefined ? "" : ` of ${owner}`} had a torn line, from a crash or a full disk. Every whole line is kept.`,
          )
        }
        yield* onDisk(() => rmSync(path, { force: true }))
      }
    }),
  }
}
