import * as Effect from "effect/Effect"
import { liveLayer } from "../../layers/live.ts"
import { type Plan, planCycle, type PlannedIssue } from "../../pipeline/plan.ts"
import { execute } from "../execute.ts"
import { printResult } from "../output.ts"
import { renderHeld } from "../render/cycle.ts"
import { plain } from "../render/plain.ts"
import { terminalOf } from "../render/terminal.ts"
import type { RunOptions } from "./run.ts"

const nextOf = ({ next, agent, dispatcher, deliverable, primary_workflow, overlays }: PlannedIssue): string => {
  if (next === "settle") return "Record a merge or a decision; no agent runs."
  if (next !== "dispatch") return `Resume at: ${next}.`
  return `${[primary_workflow, ...overlays].join(" + ")}: a ${deliverable} from ${agent ?? "an agent (none is installed)"}, through ${dispatcher}.`
}

const renderPlan = (result: Plan): string => {
  const terminal = terminalOf()
  const { bold, wrap } = terminal
  const planned = result.issues.flatMap((issue) => [
    wrap("  ", `${bold(plain(issue.issue))}  ${plain(issue.title)}`),
    wrap("    ", plain(issue.route_reason)),
    wrap("    ", plain(nextOf(issue))),
  ])
  const held = renderHeld(terminal, result)
  if (planned.length === 0) return [...held, "Nothing is ready."].join("\n\n")
  return [
    [bold(`Would take (${result.issues.length})`), ...planned].join("\n"),
    ...held,
    "Start with `school run`.",
  ].join("\n\n")
}

export const plan = (options: RunOptions): Promise<void> =>
  execute(
    options,
    planCycle({ issues: options.issue, max: options.max }).pipe(
      Effect.map((planned) => printResult(options, planned, () => renderPlan(planned))),
      Effect.provide(liveLayer()),
    ),
  )
