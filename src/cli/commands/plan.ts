import * as Effect from "effect/Effect"
import { liveLayer } from "../../layers/live.ts"
import { type Plan, planCycle, type PlannedIssue } from "../../pipeline/plan.ts"
import { execute } from "../execute.ts"
import { printResult } from "../output.ts"
import { plain } from "../render/plain.ts"
import { terminalOf } from "../render/terminal.ts"
import type { RunOptions } from "./run.ts"

const nextOf = ({ next, agent, dispatcher, deliverable, primary_workflow, overlays }: PlannedIssue): string => {
  if (next === "settle") return "Record a merge or a decision; no agent runs."
  if (next !== "dispatch") return `Resume at: ${next}.`
  return `${[primary_workflow, ...overlays].join(" + ")}: a ${deliverable} from ${agent ?? "an agent (none is installed)"}, through ${dispatcher}.`
}

const renderPlan = ({ issues, refused, waiting }: Plan): string => {
  const { bold, wrap, sign } = terminalOf()
  const section = (title: string, lines: ReadonlyArray<string>): ReadonlyArray<string> =>
    lines.length === 0 ? [] : [[bold(`${title} (${lines.length})`), ...lines].join("\n")]
  const held =
    (mark: string) =>
    ({ id, reason }: Plan["waiting"][number]) =>
      wrap(`  ${mark} `, `${bold(plain(id))}: ${plain(reason)}`)
  const planned = (issue: PlannedIssue): string =>
    [
      wrap("  ", `${bold(plain(issue.issue))}  ${plain(issue.title)}`),
      wrap("    ", plain(issue.route_reason)),
      wrap("    ", plain(nextOf(issue))),
    ].join("\n")
  return [
    ...section("Would take", issues.map(planned)),
    ...section("Refused", refused.map(held(sign("bad")))),
    ...section("Waiting", waiting.map(held(sign("quiet")))),
    issues.length === 0 ? "Nothing is ready." : "Start with `school run`.",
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
