import { crc32 } from "node:zlib"
import { chunksOf, flatten } from "effect/Array"
import * as Effect from "effect/Effect"
import { jsonIn } from "../../domain/json.ts"
import type { Route } from "../../domain/route/route.ts"
import { type Digest, digestsOf, storedDigests } from "../../domain/state/digests.ts"
import type { IndexEntry } from "../../domain/state/entries.ts"
import { DIGESTS, journalPath, JOURNALS } from "../../domain/state/layout.ts"
import { type History, historyOf, linesOf, parseSegments, type Segment } from "../../domain/state/segments.ts"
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

const routesIn = (lines: Buffer): History["routes"] => historyOf(parseSegments(lines.toString()).segments).routes

/** Each journal is let go once `keep` has seen it. */
const scanJournals = <A>(
  snapshot: Snapshot,
  pending: PendingSegments,
  paths: ReadonlyArray<string>,
  keep: (lines: Buffer, at: number) => A,
): Effect.Effect<ReadonlyArray<A>, Unavailable> => {
  const laterIn = new Map([...pending].map(([issue, segments]) => [journalPath(issue), segments]))
  const scan = (batch: ReadonlyArray<string>, number: number): Effect.Effect<ReadonlyArray<A>, Unavailable> =>
    Effect.map(snapshot.contents(batch), (journals) =>
      journals.map((stored, at) => {
        const later = laterIn.get(batch[at] ?? "")
        const lines = later === undefined ? stored : Buffer.concat([stored, Buffer.from(`\n${linesOf(later)}`)])
        return keep(lines, number * JOURNALS_AT_ONCE + at)
      }),
    )
  return Effect.map(Effect.forEach(chunksOf(paths, JOURNALS_AT_ONCE), scan, { concurrency: 3 }), flatten)
}

export const scanRoutes = <A>(
  snapshot: Snapshot,
  pending: PendingSegments,
  entries: ReadonlyArray<IndexEntry>,
  keep: (route: Route) => A,
): Effect.Effect<ReadonlyArray<A>, Unavailable> =>
  scanJournals(
    snapshot,
    pending,
    entries.map(({ issue }) => journalPath(issue)),
    (lines, at) => {
      const route = routesIn(lines).get(entries[at]?.bead ?? "")
      return route === undefined ? [] : [keep(route)]
    },
  ).pipe(Effect.map(flatten))

export const checksumOf = (lines: string | Uint8Array): string => `${Buffer.byteLength(lines)}-${crc32(lines)}`

/** It needs no index, and folds only the journals that have no stored digests. */
export const scanIssues = <A>(
  snapshot: Snapshot,
  pending: PendingSegments,
  now: number,
  keep: (digests: ReadonlyArray<Digest>, lines: Uint8Array) => A,
): Effect.Effect<ReadonlyArray<A>, Unavailable> =>
  Effect.gen(function* () {
    const stored = storedDigests((yield* snapshot.contents(yield* snapshot.paths(DIGESTS))).map(String), now)
    const paths = [...new Set((yield* snapshot.paths(JOURNALS)).concat([...pending.keys()].map(journalPath)))]
    const kept = yield* scanJournals(snapshot, pending, paths, (lines, at) => {
      const path = paths[at] ?? ""
      const digests = stored(path, checksumOf(lines)) ?? digestsOf([...routesIn(lines).values()], now)
      // A stray copy, such as a merge tool leaves, is no journal.
      return digests.some(({ card }) => journalPath(card.issue) === path) ? [keep(digests, lines)] : []
    })
    return kept.flat()
  })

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
