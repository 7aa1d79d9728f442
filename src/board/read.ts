import { basename } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { EXAM_RESULTS, examSummariesOf, firstScoresOf } from "../domain/learning/exam.ts"
import { scoresOf } from "../domain/learning/scores.ts"
import { changesOf, POLICY } from "../domain/learning/trial.ts"
import type { Route } from "../domain/route/route.ts"
import type { RouteSummary } from "../domain/route/summary.ts"
import { supersededIn } from "../domain/story/order.ts"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { Documents } from "../services/journal.ts"
import { Project } from "../services/project.ts"
import { type Board, cardOf } from "./model.ts"

/** The board over these routes, which come newest first. */
export const boardOf = (
  index: ReadonlyArray<RouteSummary>,
  routes: ReadonlyArray<Route>,
  live: boolean,
): Effect.Effect<Board, BadInput | Unavailable, Documents | Project> =>
  Effect.gen(function* () {
    const { root, remote } = yield* Project
    const documents = yield* Documents
    const results = yield* documents.list(EXAM_RESULTS)
    const now = yield* Clock.currentTimeMillis
    const isSuperseded = supersededIn(index)
    return {
      repository: routes[0]?.opened.repository ?? basename(root),
      remote,
      builtAt: new Date(now).toISOString(),
      live,
      cards: routes.map((route) => cardOf(route, isSuperseded(route), now)),
      scores: scoresOf(index, firstScoresOf(results)),
      exams: examSummariesOf(results),
      changes: changesOf(yield* documents.list(POLICY)),
    }
  })
