import * as S from "effect/Schema"
import { Usage } from "../evidence.ts"
import { byText, type FirstScores } from "./scores.ts"
import { mean, passInterval, sum } from "./statistics.ts"
import { storedAs } from "./stored.ts"

export const EXAM_TASKS = "exam/tasks"
export const EXAM_RESULTS = "exam/results"

/** Fewer tasks than this give no figure. */
export const FEWEST_TASKS = 5

export const ExamSet = S.Literal("practice", "held-out")
export type ExamSet = typeof ExamSet.Type

/** A past commit whose tests fail before it and pass after it. Its message is the issue. */
export const ExamTask = S.Struct({
  commit: S.String,
  base: S.String,
  title: S.String,
  set: ExamSet,
  /** The tests that the commit turned from failing to passing. */
  tests: S.Array(S.String),
})
export type ExamTask = typeof ExamTask.Type

/** One agent's try at one task. */
export const Mark = S.Struct({ commit: S.String, passed: S.Boolean, reason: S.String, usage: Usage })
export type Mark = typeof Mark.Type

/** One agent's marks on one set. */
export const ExamResult = S.Struct({
  agent: S.String,
  /** Changes with the agent's settings, so that marks of another model are not mixed in. */
  settings: S.String,
  set: ExamSet,
  at: S.String,
  marks: S.Array(Mark),
})
export type ExamResult = typeof ExamResult.Type

export interface ExamSummary {
  readonly agent: string
  readonly set: ExamSet
  readonly at: string
  readonly tasks: number
  readonly passed: number
  /** From 0 to 1. Null, like the interval, with too few tasks. */
  readonly pass_rate: number | null
  readonly interval: readonly [low: number, high: number] | null
  /** Means for one task. `usd` is null where the agent reports no price. */
  readonly usd: number | null
  readonly ms: number
}

export const summarise = ({ agent, set, at, marks }: ExamResult): ExamSummary => {
  const passed = sum(marks.map((mark) => Number(mark.passed)))
  const prices = marks.flatMap(({ usage }) => usage.usd ?? [])
  const enough = marks.length >= FEWEST_TASKS
  return {
    agent,
    set,
    at,
    tasks: marks.length,
    passed,
    pass_rate: enough ? passed / marks.length : null,
    interval: enough ? passInterval(passed, marks.length) : null,
    usd: prices.length === 0 ? null : mean(prices),
    ms: Math.round(mean(marks.map(({ usage }) => usage.ms))),
  }
}

/** From the documents under `EXAM_RESULTS`; the best first. */
export const examSummariesOf = (documents: ReadonlyMap<string, unknown>): ReadonlyArray<ExamSummary> =>
  storedAs(ExamResult, documents)
    .map(summarise)
    .sort((a, b) => (b.pass_rate ?? -1) - (a.pass_rate ?? -1) || byText(a.agent, b.agent) || byText(a.set, b.set))

/** The held-out set moves no score: what judges a change must not also have chosen it. */
export const firstScoresOf = (documents: ReadonlyMap<string, unknown>): FirstScores =>
  new Map(
    examSummariesOf(documents).flatMap(({ agent, set, pass_rate }) =>
      set === "practice" && pass_rate !== null ? [[agent, 100 * pass_rate] as const] : [],
    ),
  )
