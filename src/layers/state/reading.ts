import { chunksOf, flatten, zipWith } from "effect/Array"
import * as Effect from "effect/Effect"
import type { Route } from "../../domain/route/route.ts"
import type { IndexEntry } from "../../domain/state/entries.ts"
import { journalPath } from "../../domain/state/layout.ts"
import { type History, historyOf, jsonIn, linesOf, parseSegments, type Segment } from "../../domain/state/segments.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Snapshot } from "./snapshot.ts"

// Each of these reads a snapshot with what is pending laid over it.

export type PendingSegments = ReadonlyMap<string, ReadonlyArray<Segment>>

export const historyIn = (
  snapshot: Snapshot,
  pending: PendingSegments,
  issue: string,
): Effect.Effect<History, Unavailable> =>
  Effect.map(snapshot.segments(issue), (stored) => historyOf(stored.concat(pending.get(issue) ?? [])))

/** Few enough to fit in the pipe, so that git fetches the next batch while this one is folded. */
const JOURNALS_AT_ONCE = 24

/** Each route is let go once `keep` has seen it. */
export const scanRoutes = <A>(
  snapshot: Snapshot,
  pending: PendingSegments,
  entries: ReadonlyArray<IndexEntry>,
  keep: (route: Route, lines: Uint8Array) => A,
): Effect.Effect<ReadonlyArray<A>, Unavailable> => {
  const scan = (batch: ReadonlyArray<IndexEntry>): Effect.Effect<ReadonlyArray<A>, Unavailable> =>
    Effect.map(snapshot.contents(batch.map(({ issue }) => journalPath(issue))), (journals) =>
      zipWith(batch, journals, ({ issue, bead }, stored) => {
        const later = pending.get(issue)
        const lines = later === undefined ? stored : Buffer.concat([stored, Buffer.from(`\n${linesOf(later)}`)])
        const route = historyOf(parseSegments(lines.toString()).segments).routes.get(bead)
        return route === undefined ? [] : [keep(route, lines)]
      }).flat(),
    )
  return Effect.map(Effect.forEach(chunksOf(entries, JOURNALS_AT_ONCE), scan, { concurrency: 3 }), flatten)
}

export const documentIn = (
  snapshot: Snapshot,
  pending: ReadonlyMap<string, unknown>,
  path: string,
): Effect.Effect<unknown, Unavailable> =>
  pending.has(path) ? Effect.succeed(pending.get(path)) : Effect.map(snapshot.text(path), (text) => jsonIn(text ?? ""))

export const documentsIn = Effect.fnUntraced(function* (
  snapshot: Snapshot,
  pending: ReadonlyMap<string, unknown>,
  folder: string,
) {
  const added = [...pending.keys()].filter((path) => path.startsWith(`${folder}/`))
  const paths = [...new Set([...(yield* snapshot.paths(folder)), ...added])].sort()
  const stored = yield* snapshot.contents(paths)
  const values = paths.map((path, at) => (pending.has(path) ? pending.get(path) : jsonIn(String(stored[at]))))
  const documents: ReadonlyMap<string, unknown> = new Map(
    paths.map((path, at) => [path, values[at]] as const).filter(([, value]) => value !== undefined),
  )
  return documents
})
