import * as Effect from "effect/Effect"
import {
  clearBest,
  EXAM_RESULTS,
  ExamResult,
  type ExamSet,
  type ExamSummary,
  examSummariesOf,
  type ExamTask,
  FEWEST_TASKS,
  nextSet,
  resultPath,
  settingsOf,
  taskPath,
} from "../../domain/learning/exam.ts"
import { storedAs } from "../../domain/learning/stored.ts"
import { plural } from "../../domain/text.ts"
import { Agents } from "../../services/agents.ts"
import { Unavailable } from "../../services/errors.ts"
import { Examiner, type PastCommit } from "../../services/examiner.ts"
import { Documents, type Journal } from "../../services/journal.ts"
import { Project } from "../../services/project.ts"
import { currentPolicy } from "./admit.ts"
import { nowIso } from "../now.ts"
import { alone, keep, type Records, type Trouble } from "./records.ts"
import { approvedAgent, examTasks, type Hall, type Run, sitAll } from "./sitting.ts"

export interface BuiltExam {
  readonly commits_read: number
  /** Those that change both source and tests. */
  readonly candidates: number
  readonly added: number
  readonly tasks: ReadonlyArray<Omit<ExamTask, "body">>
}

export interface BuildRequest {
  /** How many commits to read. */
  readonly depth: number
  /** It stops when the exam holds this many tasks. */
  readonly most: number
  /** First drop the tasks that no longer fail before and pass after. */
  readonly recheck: boolean
}

/** A task that was dropped grades nobody, so its marks leave the pass rates and the first scores. */
const keepMarksOn = (tasks: ReadonlyArray<ExamTask>): Effect.Effect<void, Trouble, Documents | Journal> =>
  Effect.gen(function* () {
    const commits = new Set(tasks.map(({ commit }) => commit))
    for (const result of storedAs(ExamResult, yield* (yield* Documents).list(EXAM_RESULTS))) {
      const marks = result.marks.filter(({ commit }) => commits.has(commit))
      if (marks.length < result.marks.length) yield* keep(resultPath(result), { ...result, marks })
    }
  })

export const buildExam = ({
  depth,
  most,
  recheck,
}: BuildRequest): Effect.Effect<BuiltExam, Trouble, Examiner | Records | Project> =>
  Effect.gen(function* () {
    const examiner = yield* Examiner
    const { concurrency } = (yield* Project).config
    const holds = (task: ExamTask): Effect.Effect<boolean, Trouble, Documents | Journal> =>
      Effect.gen(function* () {
        if (!recheck || (yield* examiner.examine(task)) > 0) return true
        yield* Effect.logInfo(`${task.commit.slice(0, 7)}: no longer a task`)
        return yield* Effect.as(keep(taskPath(task), undefined), false)
      })
    const stored = yield* examTasks()
    const known = yield* Effect.filter(stored, holds, { concurrency })
    if (recheck) yield* keepMarksOn(known)
    const tasks = [...known]
    const { read, commits } = yield* examiner.history(depth)
    const consider = (past: PastCommit): Effect.Effect<void, Trouble, Documents | Journal> =>
      Effect.gen(function* () {
        if (tasks.length >= most || stored.some(({ commit }) => commit === past.commit)) return
        const tests = yield* examiner.examine(past)
        yield* Effect.logInfo(`${past.commit.slice(0, 7)}: ${plural(tests, "test")} turned from failing to passing`)
        if (tests === 0 || tasks.length >= most) return
        const task = { ...past, set: nextSet(tasks), tests }
        tasks.push(task)
        yield* keep(taskPath(task), task)
      })
    yield* Effect.forEach(commits, consider, { concurrency })
    if (tasks.length < 2 * FEWEST_TASKS) {
      return yield* new Unavailable({
        service: "exam",
        problem: `Too little history for an exam, which needs ${2 * FEWEST_TASKS} tasks: of ${plural(read, "commit")} read, ${commits.length} change both source and tests, and ${tasks.length} have a test that fails before and passes after.`,
        fix:
          read === depth
            ? "Look further back with --commits."
            : "If this clone is shallow, run `git fetch --unshallow`. Otherwise build it when the history has grown.",
      })
    }
    return {
      commits_read: read,
      candidates: commits.length,
      added: tasks.length - known.length,
      tasks: tasks.map(({ commit, base, set, title, tests }) => ({ commit, base, set, title, tests })),
    }
  }).pipe(alone)

export interface ExamRequest {
  /** Default: every approved agent. */
  readonly agents: ReadonlyArray<string>
  readonly set: ExamSet
  readonly budgetUsd: number | undefined
  /** Drop the marks that these agents have, instead of sitting only the tasks that they lack. */
  readonly again: boolean
}

export interface SatExam {
  readonly set: ExamSet
  readonly results: ReadonlyArray<ExamSummary>
  /** Null unless one agent is ahead by more than chance. */
  readonly best: string | null
  /** Left undone when the budget ran out. */
  readonly runs_left: number
}

export const runExam = ({ agents: names, set, budgetUsd, again }: ExamRequest): Effect.Effect<SatExam, Trouble, Hall> =>
  Effect.gen(function* () {
    const tasks = yield* examTasks(set)
    if (tasks.length < FEWEST_TASKS) {
      return yield* new Unavailable({
        service: "exam",
        problem: `The ${set} set has ${plural(tasks.length, "task")}, and a pass rate needs ${FEWEST_TASKS}.`,
        fix: "Run `school exam build`.",
      })
    }
    const agents =
      names.length === 0 ? yield* (yield* Agents).approved : yield* Effect.forEach(new Set(names), approvedAgent)
    const policy = yield* currentPolicy
    const earlier = again ? [] : storedAs(ExamResult, yield* (yield* Documents).list(EXAM_RESULTS))
    const at = yield* nowIso
    const sheets = agents.map((agent) => {
      const settings = settingsOf([agent])
      const kept = earlier.find(
        (result) => result.agent === agent.name && result.set === set && result.settings === settings,
      )
      return { agent, result: kept ?? { agent: agent.name, settings, set, at, marks: [] } }
    })
    // Task by task, so that a budget which runs out leaves every agent with the same tasks.
    const runs = tasks.flatMap((task) =>
      sheets
        .filter(({ result }) => !result.marks.some(({ commit }) => commit === task.commit))
        .map((sheet): Run => ({
          task,
          agent: sheet.agent,
          policy,
          label: sheet.agent.name,
          record: (mark) => {
            sheet.result = { ...sheet.result, at, marks: [...sheet.result.marks, mark] }
            return keep(resultPath(sheet.result), sheet.result)
          },
        })),
    )
    const runsLeft = yield* sitAll(runs, budgetUsd)
    const results = sheets.map(({ result }) => result)
    return {
      set,
      results: examSummariesOf(new Map(results.map((result) => [result.agent, result]))),
      best: clearBest(results),
      runs_left: runsLeft,
    }
  }).pipe(alone)
