import type { ExamSummary } from "../../domain/learning/exam.ts"
import { REPEATED } from "../../domain/learning/proposal.ts"
import type { Standing } from "../../domain/learning/scores.ts"
import { type ChangeSummary, SIGNIFICANCE, type TrialSummary } from "../../domain/learning/trial.ts"
import { dollars, duration } from "../../domain/story/words.ts"
import { plural } from "../../domain/text.ts"
import type { Proposed } from "../../pipeline/learning/changes.ts"
import { examTable, percent, table } from "./exam.ts"
import { plain } from "./plain.ts"
import { terminalOf } from "./terminal.ts"

const trialLine = ({ tasks, repeats, runs, runs_planned, usd, ms, result }: TrialSummary): string => {
  const cost = `${dollars(usd)}, ${duration(ms)}`
  if (result === null) return `${runs} of ${runs_planned} runs done (${cost}); no result until all are`
  const rates = `baseline ${percent(result.baseline)}, candidate ${percent(result.candidate)}`
  const test = `p = ${result.p_value.toPrecision(2)}, and promotion needs ${SIGNIFICANCE} or less`
  return `${rates} on ${plural(tasks, "held-out task")}, ${plural(repeats, "run")} each (${cost}); ${test}`
}

const nextStep = ({ id, state }: ChangeSummary): string | null => {
  if (state === "proposed" || state === "on_trial") return "school learn trial"
  return state === "passed" ? `school learn promote ${id}` : null
}

export const renderChange = (summary: ChangeSummary): string => {
  const { id, state, description, change, cause, trial, rulings } = summary
  const terminal = terminalOf()
  const row = (label: string, text: string | null): ReadonlyArray<string> =>
    text === null ? [] : [terminal.wrap(`  ${label.padEnd(8)}`, plain(text))]
  return [
    `${terminal.bold(plain(id))}: ${state === "not_shown" ? "no gain shown" : state.replace("_", " ")}`,
    ...row("Change", description),
    ...(change.kind === "skill" ? [terminal.excerpt("          | ", change.text)] : []),
    ...row(
      "Cause",
      cause && `${plural(cause.routes.length, "route")} failed on the ${cause.edge} edge, most often as ${cause.mode}`,
    ),
    ...row("Trial", trial && trialLine(trial)),
    ...rulings.flatMap(({ kind, by, at, reason }) =>
      row(
        kind.replace(/^./, (first) => first.toUpperCase()),
        `by ${by} at ${at}${reason && `: ${reason}`}`,
      ),
    ),
    ...row("Next", nextStep(summary)),
  ].join("\n")
}

export const renderProposed = ({ proposal, advice }: Proposed): string =>
  [
    ...(proposal === null ? [] : [renderChange(proposal)]),
    ...advice.map((each) =>
      terminalOf().wrap("", `${plural(each.routes.length, "route")} failed on the ${each.edge} edge. ${each.advice}`),
    ),
  ].join("\n\n") || `Nothing to propose: no ${REPEATED} routes have failed on one edge under the present policy.`

export const renderLearned = (learned: {
  readonly scores: ReadonlyArray<Standing>
  readonly exams: ReadonlyArray<ExamSummary>
  readonly changes: ReadonlyArray<ChangeSummary>
}): string => {
  const { scores, exams, changes } = learned
  const rows = scores.map(({ agent, domain, score, role, lessons }) => [
    agent,
    domain,
    `${Math.floor(score)}`,
    role,
    `${lessons}`,
  ])
  return [
    rows.length === 0
      ? "No route has moved a score yet."
      : table([["Agent", "Domain", "Score", "Role", "Lessons"], ...rows]),
    ...(exams.length === 0 ? [] : [examTable(exams)]),
    ...(changes.length === 0 ? ["No change has been proposed."] : changes.map(renderChange)),
  ].join("\n\n")
}
