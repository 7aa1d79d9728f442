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
import { storedAs } from "../../domain/learning/stored.ts"
import { type Memory, memoryOf, recall, Trajectory } from "../../domain/learning/trajectory.ts"
import { TRAJECTORIES } from "../../domain/state/layout.ts"
import { plural } from "../../domain/text.ts"
import type { ContextSource } from "../../services/context.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import { Documents } from "../../services/journal.ts"

const CYCLES_READ = 3

const [isIndex, isConsolidation] = [S.is(ConsolidationIndex), S.is(Consolidation)]

const NOT_IN_EXAMS: Found = { passages: [], detail: "left out of exams, since it could tell the answer" }

/** L2: past trajectories, by similarity. They are read once in a cycle, and its own are added as they come. */
export const trajectorySource: Effect.Effect<ContextSource, never, Documents> = Effect.gen(function* () {
  const documents = yield* Documents
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const byRoute = new Map<string, Memory>()
  const note = (trajectory: Trajectory): void => void byRoute.set(trajectory.route_id, memoryOf(trajectory))
  let readIn: string | undefined
  const load = (cycle: string): Effect.Effect<void, BadInput | Unavailable> =>
    Effect.gen(function* () {
      if (readIn === cycle) return
      byRoute.clear()
      storedAs(Trajectory, yield* documents.list(TRAJECTORIES)).forEach(note)
      readIn = cycle
    })
  return {
    layer: "L2",
    note,
    gather: ({ issue, cycle }) =>
      cycle === null
        ? Effect.succeed(NOT_IN_EXAMS)
        : Effect.map(oneAtATime(load(cycle)), () => ({
            // The newest first, so that it wins a tie.
            passages: recall(queryOf(issue), [...byRoute.values()].reverse()),
            detail: `searched ${plural(byRoute.size, "past route")}`,
          })),
  }
})

/** L3: this cycle's consolidation, if it has one, and the latest in the index. They are read once in a cycle. */
export const consolidationSource: Effect.Effect<ContextSource, never, Documents> = Effect.map(
  Documents,
  (documents) => {
    let latest: { readonly cycle: string; readonly found: Found } | undefined
    return {
      layer: "L3",
      gather: ({ cycle }) =>
        Effect.gen(function* () {
          if (cycle === null) return NOT_IN_EXAMS
          if (latest?.cycle === cycle) return latest.found
          const index = yield* documents.get(CONSOLIDATION_INDEX)
          const earlier = isIndex(index) ? index.cycles.slice(0, CYCLES_READ) : []
          const ids = new Set([cycle, ...earlier.map(({ session_id }) => session_id)])
          const stored = yield* Effect.forEach(ids, (id) => documents.get(consolidationPath(id)))
          const passages = stored.filter(isConsolidation).map(describeCycle)
          latest = { cycle, found: { passages, detail: `read ${plural(passages.length, "cycle")}` } }
          return latest.found
        }),
    }
  },
)
