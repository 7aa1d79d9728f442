import * as Effect from "effect/Effect"
import type { Route } from "../../domain/route/route.ts"
import type { IndexEntry } from "../../domain/state/entries.ts"
import { type History, historyOf, jsonIn, type Segment } from "../../domain/state/segments.ts"
import type { Unavailable } from "../../services/errors.ts"
import { READ_AHEAD, type Snapshot } from "./snapshot.ts"

// Each of these reads a snapshot with what is pending laid over it.

export type PendingSegments = ReadonlyMap<string, ReadonlyArray<Segment>>

export const historyIn = (
  snapshot: Snapshot,
  pending: PendingSegments,
  issue: string,
): Effect.Effect<History, Unavailable> =>
  Effect.map(snapshot.segments(issue), (stored) => historyOf(stored.concat(pending.get(issue) ?? [])))

export const routesOf = (
  snapshot: Snapshot,
  pending: PendingSegments,
  entries: ReadonlyArray<IndexEntry>,
): Effect.Effect<ReadonlyArray<Route>, Unavailable> =>
  Effect.forEach(
    entries,
    ({ issue, bead }) => Effect.map(historyIn(snapshot, pending, issue), ({ routes }) => routes.get(bead) ?? []),
    { concurrency: READ_AHEAD },
  ).pipe(Effect.map((routes) => routes.flat()))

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
  const values = yield* Effect.forEach(paths, (path) => documentIn(snapshot, pending, path), {
    concurrency: READ_AHEAD,
  })
  const documents: ReadonlyMap<string, unknown> = new Map(
    paths.map((path, at) => [path, values[at]] as const).filter(([, value]) => value !== undefined),
  )
  return documents
})
