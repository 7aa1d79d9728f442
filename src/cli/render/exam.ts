import { type ExamSummary, FEWEST_TASKS } from "../../domain/learning/exam.ts"
import { FEWEST_TRIAL_TASKS } from "../../domain/learning/trial.ts"
import { dollars, duration } from "../../domain/story/words.ts"
import { plural } from "../../domain/text.ts"
import type { BuiltExam, SatExam } from "../../pipeline/learning/exam.ts"
import { plain } from "./plain.ts"
import { fit, terminalOf, widthOf } from "./terminal.ts"

export const percent = (rate: number): string => `${Math.round(100 * rate)}%`

/** The first row is the heading. */
export const table = (rows: ReadonlyArray<ReadonlyArray<string>>): string => {
  const cells = rows.map((row) => row.map((cell) => plain(cell)))
  const width = (column: number): number => Math.max(...cells.map((row) => widthOf(row[column] ?? "")))
  const [heading = "", ...lines] = cells.map((row) =>
    row
      .map((cell, column) => fit(cell, width(column)))
      .join("  ")
      .trimEnd(),
  )
  return [terminalOf().bold(heading), ...lines].join("\n")
}

export const renderBuiltExam = ({ commits_read, candidates, added, tasks }: BuiltExam): string => {
  const heldOut = tasks.filter(({ set }) => set === "held-out").length
  return [
    `Read ${plural(commits_read, "commit")}; ${candidates} change both source and tests.`,
    `The exam has ${plural(tasks.length, "task")} (${added} new): ${tasks.length - heldOut} for practice, ${heldOut} held out.`,
    ...(heldOut < FEWEST_TRIAL_TASKS ? [`A trial needs ${FEWEST_TRIAL_TASKS} held-out tasks.`] : []),
    "Next: school exam run",
  ].join("\n")
}

export const examTable = (results: ReadonlyArray<ExamSummary>): string =>
  table([
    ["Agent", "Set", "Passed", "Rate", "95% interval", "Cost/task", "Time/task"],
    ...results.map(({ agent, set, passed, tasks, pass_rate, interval, usd, ms }) => [
      agent,
      set,
      `${passed} of ${tasks}`,
      pass_rate === null ? "-" : percent(pass_rate),
      interval === null ? `needs ${FEWEST_TASKS} tasks` : interval.map(percent).join(" to "),
      dollars(usd),
      duration(ms),
    ]),
  ])

export const renderSatExam = ({ results, best, runs_left }: SatExam): string => {
  const verdict =
    best === null ? "No agent is ahead by more than chance." : `${plain(best)} is ahead by more than chance.`
  return [
    examTable(results),
    ...(results.length > 1 ? [verdict] : []),
    ...(runs_left > 0
      ? [
          `The budget ran out with ${plural(runs_left, "run")} left. The same command, without --again, makes only those.`,
        ]
      : []),
  ].join("\n\n")
}
