import { basename } from "node:path"
import { promisify } from "node:util"
import { gzip } from "node:zlib"
import { chunksOf } from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { EXAM_RESULTS, examSummariesOf, firstScoresOf } from "../domain/learning/exam.ts"
import { scoresOf } from "../domain/learning/scores.ts"
import { changesOf, POLICY } from "../domain/learning/trial.ts"
import type { RouteSummary } from "../domain/route/summary.ts"
import { newestFirst, supersededIn } from "../domain/story/order.ts"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { Documents, Journal } from "../services/journal.ts"
import { Project } from "../services/project.ts"
import { type Board, type Card, cardOf } from "./model.ts"

const PACK_SIZE = 250

type Reading<A, R> = Effect.Effect<A, BadInput | Unavailable, R | Documents | Project>

export interface Contents {
  readonly index: ReadonlyArray<RouteSummary>
  /** Newest first. */
  readonly cards: ReadonlyArray<Card>
  /** `owner/name`, if a route knows it. */
  readonly slug: string | null | undefined
  readonly now: number
  readonly live: boolean
}

export const boardOf = ({ index, cards, slug, now, live }: Contents): Reading<Board, never> =>
  Effect.gen(function* () {
    const { root, remote } = yield* Project
    const documents = yield* Documents
    const results = yield* documents.list(EXAM_RESULTS)
    return {
      repository: slug ?? basename(root),
      remote,
      builtAt: new Date(now).toISOString(),
      live,
      cards,
      scores: scoresOf(index, firstScoresOf(results)),
      exams: examSummariesOf(results),
      changes: changesOf(yield* documents.list(POLICY)),
    }
  })

interface Pack extends Pick<Contents, "cards" | "slug"> {
  readonly journals: Promise<string>
}

const LINE_END = Buffer.from("\n")

const packJournals = async (journals: ReadonlyArray<Uint8Array>): Promise<string> => {
  const lines = Buffer.concat(journals.flatMap((journal) => [journal, LINE_END]))
  return (await promisify(gzip)(lines, { level: 1, chunkSize: 1 << 18 })).toString("base64")
}

/** The board and its journals. Routes are read a pack at a time and let go, while other threads compress. */
export const readBoard: Reading<{ readonly board: Board; readonly packs: ReadonlyArray<string> }, Journal> = Effect.gen(
  function* () {
    const journal = yield* Journal
    const index = newestFirst(yield* journal.index)
    const isSuperseded = supersededIn(index)
    const now = yield* Clock.currentTimeMillis
    const readPack = (part: ReadonlyArray<RouteSummary>, pack: number): Reading<Pack, never> =>
      journal
        .scan(
          part.map(({ bead }) => bead),
          (route, lines) => ({
            card: Object.assign(cardOf(route, isSuperseded(route), now), { pack }),
            slug: route.opened.repository,
            lines,
          }),
        )
        .pipe(
          Effect.map((seen) => ({
            journals: packJournals(seen.map(({ lines }) => lines)),
            cards: seen.map(({ card }) => card),
            slug: seen[0]?.slug,
          })),
        )
    // Two at a time, so that git fetches one while the other is folded.
    const packs = yield* Effect.forEach(chunksOf(index, PACK_SIZE), readPack, { concurrency: 2 })
    const cards = packs.flatMap((pack) => pack.cards)
    return {
      board: yield* boardOf({ index, cards, slug: packs[0]?.slug, now, live: false }),
      packs: yield* Effect.promise(() => Promise.all(packs.map(({ journals }) => journals))),
    }
  },
)
