import { readFileSync, statSync } from "node:fs"
import { parse } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { EXAM_RESULTS, examSummariesOf, firstScoresOf } from "../../domain/learning/exam.ts"
import { type Change, MAX_SKILL_CHARS } from "../../domain/learning/policy.ts"
import { scoresOf } from "../../domain/learning/scores.ts"
import type { ChangeSummary } from "../../domain/learning/trial.ts"
import { decodeTyped } from "../../domain/text.ts"
import { identityOf, readSettings } from "../../layers/git-settings.ts"
import { ExaminerLive } from "../../layers/learning/examiner.ts"
import { liveLayer } from "../../layers/live.ts"
import { proposeChange, readLedger, withdrawChange } from "../../pipeline/learning/changes.ts"
import type { Trouble } from "../../pipeline/learning/records.ts"
import type { Hall } from "../../pipeline/learning/sitting.ts"
import { promoteChange, runTrial } from "../../pipeline/learning/trial.ts"
import { BadInput, describeCause } from "../../services/errors.ts"
import type { Git } from "../../services/git.ts"
import { Documents, Journal } from "../../services/journal.ts"
import { Project } from "../../services/project.ts"
import { execute } from "../execute.ts"
import { type OutputOptions, printResult } from "../output.ts"
import { renderChange, renderLearned, renderProposed } from "../render/learn.ts"
import { catchUp } from "./reading.ts"

type Needs = Hall | Git

const answer = <A>(
  options: OutputOptions,
  result: Effect.Effect<A, Trouble, Needs>,
  render: (value: A) => string,
): Promise<void> =>
  execute(
    options,
    result.pipe(
      Effect.map((value) => printResult(options, value, () => render(value))),
      Effect.provide(ExaminerLive),
      Effect.provide(liveLayer()),
    ),
  )

const asPerson = (
  rule: (by: string) => Effect.Effect<ChangeSummary, Trouble, Needs>,
): Effect.Effect<ChangeSummary, Trouble, Needs> =>
  Effect.gen(function* () {
    return yield* rule(identityOf(yield* readSettings, (yield* Project).env).name)
  })

const readSkill = (file: string): Effect.Effect<Change, BadInput> =>
  Effect.try({
    try: () => {
      const stats = statSync(file)
      if (!stats.isFile()) throw new Error("it is not a file")
      // No character takes more than four bytes.
      const decoded = stats.size > 4 * MAX_SKILL_CHARS ? null : decodeTyped(readFileSync(file))
      const text = decoded && Either.getOrThrowWith(decoded, (problem) => new Error(problem)).trim()
      if (text === null || text.length > MAX_SKILL_CHARS) throw new Error("it is too long")
      if (text === "") throw new Error("it is empty")
      return { kind: "skill", name: parse(file).name, text }
    },
    catch: (cause) =>
      new BadInput({
        problem: `${file} cannot be a skill: ${describeCause(cause)}.`,
        fix: `Give a text file of at most ${MAX_SKILL_CHARS} characters.`,
      }),
  })

export const status = (options: OutputOptions): Promise<void> =>
  answer(
    options,
    Effect.gen(function* () {
      yield* catchUp
      const { changes, policy } = yield* readLedger
      const results = yield* (yield* Documents).list(EXAM_RESULTS)
      const scores = scoresOf(yield* (yield* Journal).index, firstScoresOf(results))
      return { revision: policy.revision, scores, exams: examSummariesOf(results), changes }
    }),
    renderLearned,
  )

export const propose = (options: OutputOptions & { readonly skill?: string }): Promise<void> =>
  answer(
    options,
    options.skill === undefined ? proposeChange(undefined) : Effect.flatMap(readSkill(options.skill), proposeChange),
    renderProposed,
  )

export const trial = (options: OutputOptions & { readonly repeats: number; readonly budget?: number }): Promise<void> =>
  answer(options, runTrial({ repeats: options.repeats, budgetUsd: options.budget }), renderChange)

export const promote = (id: string, options: OutputOptions): Promise<void> =>
  answer(
    options,
    asPerson((by) => promoteChange(id, by)),
    renderChange,
  )

export const withdraw = (
  kind: "revert" | "discard",
  id: string,
  reason: string,
  options: OutputOptions,
): Promise<void> =>
  answer(
    options,
    asPerson((by) => withdrawChange(id, { kind, by, reason })),
    renderChange,
  )
