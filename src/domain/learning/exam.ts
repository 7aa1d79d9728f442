import * as S from "effect/Schema"
import type { AgentConfig } from "../config/schema.ts"
import { Usage } from "../evidence.ts"
import type { Issue } from "../issue.ts"
import { byText, type FirstScores } from "./scores.ts"
import { chanceOfGain, mean, passInterval, sum } from "./statistics.ts"
import { digestOf, storedAs } from "./stored.ts"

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
  body: S.String,
  set: ExamSet,
  /** How many tests the commit turned from failing to passing. */
  tests: S.Number,
})
export type ExamTask = typeof ExamTask.Type

export const taskPath = ({ commit }: ExamTask): string => `${EXAM_TASKS}/${commit}.json`

/** In an order that has nothing to do with their age or size. */
export const tasksOf = (documents: ReadonlyMap<string, unknown>): ReadonlyArray<ExamTask> =>
  storedAs(ExamTask, documents).toSorted((a, b) => byText(a.commit, b.commit))

/** A task never changes its set, and a new one joins the smaller. */
export const nextSet = (tasks: ReadonlyArray<ExamTask>): ExamSet =>
  2 * tasks.filter(({ set }) => set === "practice").length <= tasks.length ? "practice" : "held-out"

const TRAILERS = /^[A-Z][a-z]+(?:-[A-Za-z]+)+: .*$/gm
const POINTERS = /https?:\/\/\S+|\(?(?:\bGH-|#)\d+\)?|\b(?=[a-f]*\d)[0-9a-f]{12,64}\b/g

/** A commit's message without the links, numbers and trailers by which its answer could be looked up. */
export const issueOf = ({ title, body }: Pick<ExamTask, "title" | "body">): Issue => ({
  id: "exam",
  title: title.replace(POINTERS, "").trim(),
  body: body.replace(TRAILERS, "").replace(POINTERS, "").trim(),
  labels: [],
  dependsOn: [],
})

/** One agent's try at one task. */
export const Mark = S.Struct({ commit: S.String, passed: S.Boolean, reason: S.String, usage: Usage })
export type Mark = typeof Mark.Type

/** Changes with whatever makes it another agent, and shows none of it. */
export const settingsOf = (agents: ReadonlyArray<AgentConfig>): string =>
  digestOf(
    agents.map(({ name, preset, model, command, args, profile }) => [name, preset, model, command, args, profile]),
  )

/** One agent's marks on one set. */
export const ExamResult = S.Struct({
  agent: S.String,
  settings: S.String,
  set: ExamSet,
  at: S.String,
  marks: S.Array(Mark),
})
export type ExamResult = typeof ExamResult.Type

export const resultPath = ({ agent, set }: ExamResult): string =>
  `${EXAM_RESULTS}/${set}-${agent.replace(/[^a-z0-9-]/g, (char) => `_${char.charCodeAt(0).toString(16)}`)}.json`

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

const summarise = ({ agent, set, at, marks }: ExamResult): ExamSummary => {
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

/** The agent that beat each other one on the same tasks by more than chance would (5%, either way), if any did. */
export const clearBest = (results: ReadonlyArray<ExamResult>): string | null => {
  const beats = (one: ExamResult, other: ExamResult): boolean => {
    const theirs = new Map(other.marks.map(({ commit, passed }) => [commit, passed]))
    const gains = one.marks.map(({ commit, passed }) => Number(passed) - Number(theirs.get(commit) ?? passed))
    return chanceOfGain(gains) <= 0.025
  }
  const winner = results.find((one) => results.every((other) => other === one || beats(one, other)))
  return results.length > 1 ? (winner?.agent ?? null) : null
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
