import { basename } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { EXAM_RESULTS, examSummariesOf, firstScoresOf } from "../domain/learning/exam.ts"
import { scoresOf, type Taught } from "../domain/learning/scores.ts"
import { changesOf, POLICY } from "../domain/learning/trial.ts"
import type { Card } from "../domain/story/card.ts"
import { newestFirst } from "../domain/story/order.ts"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { Documents, Journal } from "../services/journal.ts"
import { Project } from "../services/project.ts"
import type { Board } from "./model.ts"
import { makePacker } from "./packs.ts"

type Reading<A, R> = Effect.Effect<A, BadInput | Unavailable, R | Documents | Project>

export interface Contents {
  readonly index: ReadonlyArray<Taught>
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

/** The board and its journals. Each journal is read once and let go, while other threads compress. */
export const readBoard: Reading<{ readonly board: Board; readonly packs: ReadonlyArray<string> }, Journal> = Effect.gen(
  function* () {
    const now = yield* Clock.currentTimeMillis
    const packer = makePacker()
    const issues = yield* (yield* Journal).scan(now, (digests, lines) => {
      const pack = packer.add(lines)
      for (const { card } of digests) Object.assign(card, { pack })
      return digests
    })
    const packs = packer.finish()
    const index = newestFirst(issues.flat())
    const cards = index.map(({ card }) => card)
    return {
      board: yield* boardOf({ index, cards, slug: index[0]?.repository, now, live: false }),
      packs: yield* Effect.promise(() => packs),
    }
  },
)
