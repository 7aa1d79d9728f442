import * as Effect from "effect/Effect"
import { jsonIn } from "../../domain/json.ts"
import { EXAM_RESULTS, firstScoresOf } from "../../domain/learning/exam.ts"
import { scoresOf } from "../../domain/learning/scores.ts"
import type { Route } from "../../domain/route/route.ts"
import { isSettled } from "../../domain/route/summary.ts"
import { envelopeOf } from "../../domain/route/view.ts"
import { digestLine } from "../../domain/state/digests.ts"
import { type IndexEntry, indexText, withRoutes } from "../../domain/state/entries.ts"
import * as Layout from "../../domain/state/layout.ts"
import * as Projections from "../../domain/state/projections.ts"
import { historyOf, linesOf, missingFrom, type Segment } from "../../domain/state/segments.ts"
import type { Unavailable } from "../../services/errors.ts"
import { checksumOf, documentsIn, scanRoutes } from "./reading.ts"
import type { Snapshot } from "./snapshot.ts"

const TRAJECTORIES_KEPT = 500

export interface Additions {
  readonly segments: ReadonlyMap<string, ReadonlyArray<Segment>>
  readonly documents: ReadonlyMap<string, unknown>
  /** Also the projections of the whole index. They cost more as it grows, so they wait for the end of a cycle. */
  readonly summarize: boolean
}

/** Text by path under `data/`. Null removes the file. */
type Files = Map<string, string | null>

const addJournals = Effect.fnUntraced(function* (snapshot: Snapshot, pending: Additions["segments"], files: Files) {
  const routes: Array<Route> = []
  const shards = new Map<string, ReadonlyArray<IndexEntry>>()
  for (const [issue, segments] of pending) {
    const stored = yield* snapshot.segments(issue)
    const all = stored.concat(missingFrom(stored, segments))
    if (all.length === stored.length) continue
    const [journal, lines] = [Layout.journalPath(issue), linesOf(all)]
    files.set(journal, lines)
    const own = [...historyOf(all).routes.values()]
    for (const route of own) {
      files.set(Layout.envelopePath(route), Layout.documentText(envelopeOf(route)))
      files.set(Layout.bookbagPath(route), Layout.documentText(Projections.bookbagOf(route)))
    }
    if (own.every(isSettled)) {
      const path = Layout.digestsPath(issue)
      const earlier = files.get(path) ?? (yield* snapshot.text(path)) ?? ""
      files.set(path, earlier + digestLine(journal, checksumOf(lines), own))
    }
    const shard = Layout.indexPath(issue)
    shards.set(shard, withRoutes(shards.get(shard) ?? (yield* snapshot.shard(shard)), own))
    routes.push(...own)
  }
  for (const [path, entries] of shards) files.set(path, indexText(entries))
  return routes
})

const crewRegistry = Effect.fnUntraced(function* (
  snapshot: Snapshot,
  { documents }: Additions,
  routes: ReadonlyArray<Route>,
) {
  const stored = jsonIn((yield* snapshot.text(Layout.CREW_RUNS)) ?? "")
  const [known, runs] = [Array.isArray(stored) ? stored : [], routes.flatMap(Projections.crewRunsOf)]
  if (known.length + runs.length === 0) return []
  return Projections.withCrewRuns(known, runs, yield* documentsIn(snapshot, documents, Projections.SWEPT_CREWS))
})

const summaries = Effect.fnUntraced(function* (snapshot: Snapshot, additions: Additions, routes: ReadonlyArray<Route>) {
  const index = withRoutes(yield* snapshot.index, routes)
  const cycle = Projections.latestCycle(index)
  const routesWhere = (wanted: (entry: IndexEntry) => boolean): Effect.Effect<ReadonlyArray<Route>, Unavailable> =>
    scanRoutes(snapshot, additions.segments, index.filter(wanted), (route) => route)
  return new Map<string, unknown>([
    [Layout.LAST_RUN, Projections.lastRunOf(cycle, yield* routesWhere((entry) => entry.cycle?.id === cycle))],
    [Layout.RETRY_ISSUES, Projections.retryIssuesOf(yield* routesWhere(({ state }) => state === "retry"))],
    [Layout.SCORES, scoresOf(index, firstScoresOf(yield* documentsIn(snapshot, additions.documents, EXAM_RESULTS)))],
  ])
})

/** Their names begin with their time. */
const capTrajectories = Effect.fnUntraced(function* (snapshot: Snapshot, files: Files) {
  const written = [...files.keys()].filter((path) => path.startsWith(`${Layout.TRAJECTORIES}/`))
  if (written.length === 0) return
  const all = [...new Set([...(yield* snapshot.paths(Layout.TRAJECTORIES)), ...written])]
  const present = all.filter((path) => files.get(path) !== null).sort()
  for (const path of present.slice(0, -TRAJECTORIES_KEPT)) files.set(path, null)
})

/** The files that put these additions on top of a snapshot. None if it holds them already. */
export const changesFor = Effect.fnUntraced(function* (snapshot: Snapshot, additions: Additions) {
  const files: Files = new Map()
  const routes = yield* addJournals(snapshot, additions.segments, files)
  const documents = new Map(additions.documents)
  const swept = [...documents.keys()].some((path) => path.startsWith(`${Projections.SWEPT_CREWS}/`))
  if (routes.length > 0 || swept) documents.set(Layout.CREW_RUNS, yield* crewRegistry(snapshot, additions, routes))
  const isEmpty = snapshot.commit === null && files.size === 0 && documents.size === 0
  const summarized = additions.summarize && !isEmpty ? yield* summaries(snapshot, additions, routes) : []
  for (const [path, value] of [...documents, ...summarized]) {
    const text = value === undefined ? null : Layout.documentText(value)
    if (text !== (yield* snapshot.text(path))) files.set(path, text)
  }
  yield* capTrajectories(snapshot, files)
  if (snapshot.commit === null && files.size > 0) {
    for (const [path, value] of Layout.SEEDS) if (!files.has(path)) files.set(path, Layout.documentText(value))
  }
  return files as ReadonlyMap<string, string | null>
})
