import * as Effect from "effect/Effect"
import * as S from "effect/Schema"
import {
  Consolidation,
  CONSOLIDATION_INDEX,
  ConsolidationIndex,
  consolidationPath,
  describeCycle,
} from "../../domain/learning/consolidation.ts"
import type { Found } from "../../domain/learning/context.ts"
import { queryOf } from "../../domain/learning/relevance.ts"
import { type Memory, memoryOf, recall, TRAJECTORIES, Trajectory } from "../../domain/learning/trajectory.ts"
import { plural } from "../../domain/text.ts"
import type { ContextSource } from "../../services/context.ts"
import { Documents } from "../../services/journal.ts"

const CYCLES_READ = 3

export const NOT_IN_EXAMS: Found = { passages: [], detail: "left out of exams, since it could tell the answer" }

/** L2: past trajectories, by similarity. */
export const trajectorySource: Effect.Effect<ContextSource, never, Documents> = Effect.map(Documents, (documents) => {
  const known = new WeakMap<object, Memory | null>()
  const memoryIn = (document: unknown): Memory | null => {
    if (typeof document !== "object" || document === null) return null
    if (!known.has(document)) known.set(document, S.is(Trajectory)(document) ? memoryOf(document) : null)
    return known.get(document) ?? null
  }
  return {
    layer: "L2",
    gather: ({ issue, cycle }) =>
      cycle === null
        ? Effect.succeed(NOT_IN_EXAMS)
        : Effect.map(documents.list(TRAJECTORIES), (stored) => {
            // The newest first, so that it wins a tie.
            const memories = [...stored.values()]
              .map(memoryIn)
              .filter((memory) => memory !== null)
              .reverse()
            return {
              passages: recall(queryOf(issue), memories),
              detail: `searched ${plural(memories.length, "past route")}`,
            }
          }),
  }
})

/** L3: this cycle's consolidation, if it has one, and the latest in the index. */
export const consolidationSource: Effect.Effect<ContextSource, never, Documents> = Effect.map(
  Documents,
  (documents) => ({
    layer: "L3",
    gather: ({ cycle }) =>
      Effect.gen(function* () {
        if (cycle === null) return NOT_IN_EXAMS
        const index = yield* documents.get(CONSOLIDATION_INDEX)
        const earlier = S.is(ConsolidationIndex)(index) ? index.cycles.slice(0, CYCLES_READ) : []
        const ids = new Set([cycle, ...earlier.map(({ session_id }) => session_id)])
        const stored = yield* Effect.forEach(ids, (id) => documents.get(consolidationPath(id)))
        const passages = stored.filter(S.is(Consolidation)).map(describeCycle)
        return { passages, detail: `read ${plural(passages.length, "cycle")}` }
      }),
  }),
)
