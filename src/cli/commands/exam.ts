import * as Effect from "effect/Effect"
import type { ExamSet } from "../../domain/learning/exam.ts"
import { ExaminerLive } from "../../layers/learning/examiner.ts"
import { liveLayer } from "../../layers/live.ts"
import { buildExam, runExam } from "../../pipeline/learning/exam.ts"
import { execute } from "../execute.ts"
import { type OutputOptions, printResult } from "../output.ts"
import { renderBuiltExam, renderSatExam } from "../render/exam.ts"

export const build = (
  options: OutputOptions & { readonly commits: number; readonly tasks: number; readonly recheck?: boolean },
): Promise<void> =>
  execute(
    options,
    buildExam({ depth: options.commits, most: options.tasks, recheck: options.recheck === true }).pipe(
      Effect.map((built) => printResult(options, built, () => renderBuiltExam(built))),
      Effect.provide(ExaminerLive),
      Effect.provide(liveLayer()),
    ),
  )

export const run = (
  options: OutputOptions & {
    readonly agent?: ReadonlyArray<string>
    readonly set: ExamSet
    readonly budget?: number
    readonly again?: boolean
  },
): Promise<void> =>
  execute(
    options,
    runExam({
      agents: options.agent ?? [],
      set: options.set,
      budgetUsd: options.budget,
      again: options.again === true,
    }).pipe(
      Effect.map((sat) => printResult(options, sat, () => renderSatExam(sat))),
      Effect.provide(ExaminerLive),
      Effect.provide(liveLayer()),
    ),
  )
