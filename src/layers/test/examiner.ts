import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { NO_USAGE } from "../../domain/evidence.ts"
import type { Mark } from "../../domain/learning/exam.ts"
import { Unavailable } from "../../services/errors.ts"
import { Examiner, type PastCommit, type Sitting } from "../../services/examiner.ts"

export interface ExamScript {
  /** The newest first, each with how many tests it turned from failing to passing. */
  readonly history: ReadonlyArray<PastCommit & { readonly tests: number }>
  readonly mark: (sitting: Sitting) => (Pick<Mark, "passed"> & Partial<Mark>) | Unavailable
}

/** An exam with no repository, agent or test run. */
export const scriptedExaminer = (script: ExamScript): Layer.Layer<Examiner> =>
  Layer.succeed(Examiner, {
    history: (depth) =>
      Effect.sync(() => ({ read: Math.min(depth, script.history.length), commits: script.history.slice(0, depth) })),
    examine: ({ commit }) => Effect.sync(() => script.history.find((past) => past.commit === commit)?.tests ?? 0),
    sit: (sitting) =>
      Effect.suspend(() => {
        const mark = script.mark(sitting)
        return mark instanceof Unavailable
          ? Effect.fail(mark)
          : Effect.succeed({ commit: sitting.task.commit, reason: "scripted", usage: NO_USAGE, ...mark })
      }),
  })
