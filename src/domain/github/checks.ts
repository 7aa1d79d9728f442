import { eventsOf, type Route } from "../route/route.ts"
import { isRecorded } from "../tracker/commands.ts"
import type { CheckRun, CombinedStatus } from "./resources.ts"

/** Repairs in a row for failed checks. After these, it takes a person's word to start another. */
const CHECK_REPAIRS = 2

export const checksId = (commit: string): string => `checks:${commit}`

/** Whether a failure on this commit would start a repair. */
export const heedsChecks = (route: Route, commit: string): boolean => {
  const fixes = eventsOf(route, "Decided").filter(({ decision }) => decision.kind === "fix")
  const inARow = fixes.length - 1 - fixes.findLastIndex(({ decision }) => !decision.id.startsWith(checksId("")))
  return route.state === "accepted" && inARow < CHECK_REPAIRS && !isRecorded(route, checksId(commit))
}

/** A check run or a commit status. */
export interface Check {
  readonly name: string
  readonly state: "running" | "failed" | "over"
  readonly said: string
  readonly run: CheckRun | null
}

// A review starts our own workflow on the pull request's commit, where its jobs show up as checks.
const OUR_JOBS = /^school (?:plan|work|board|pages)\b/

export const checksOf = (
  runs: ReadonlyArray<CheckRun>,
  statuses: (typeof CombinedStatus.Type)["statuses"],
): ReadonlyArray<Check> => [
  ...runs
    .filter(({ name }) => !OUR_JOBS.test(name))
    .map((run): Check => ({
      name: run.name,
      state:
        run.status !== "completed" ? "running" : /^(?:failure|timed_out)$/.test(run.conclusion) ? "failed" : "over",
      said: [run.output.title, run.output.summary, run.output.text].filter(Boolean).join("\n"),
      run,
    })),
  ...statuses.map(({ context, state, description }): Check => ({
    name: context,
    // A status may stay pending until a person acts, so it is not waited for.
    state: state === "failure" || state === "error" ? "failed" : "over",
    said: description,
    run: null,
  })),
]

/** The failures, once every check has finished: they then make one round together. */
export const failuresIn = (checks: ReadonlyArray<Check>): ReadonlyArray<Check> =>
  checks.some(({ state }) => state === "running") ? [] : checks.filter(({ state }) => state === "failed")

/** The lines of an Actions log that lead up to its last error, without their timestamps. */
export const logExcerpt = (log: string): string => {
  const lines = log.split("\n").map((line) => line.replace(/^\S+Z /, "").trimEnd())
  const end = lines.findLastIndex((line) => line.startsWith("##[error]")) + 1 || lines.length
  return lines.slice(Math.max(0, end - 60), end).join("\n")
}
