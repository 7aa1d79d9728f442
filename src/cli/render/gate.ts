import type { GateCheck, GateFinding, GateResult } from "../../domain/gate/result.ts"
import { checkBadge, gateBadge, placeOf } from "../../domain/story/words.ts"
import { plain } from "./plain.ts"
import { type Terminal, terminalOf } from "./terminal.ts"

export const answerOf = ({ project_gate, needs_human }: GateResult): string => {
  if (project_gate === "fail") return needs_human ? "Needs a person" : "Failed"
  return { pass: "Passed", skipped: "Skipped", unavailable: "Could not run", not_applicable: "Not applicable" }[
    project_gate
  ]
}

const renderFinding = (terminal: Terminal, finding: GateFinding): string => {
  const [tone, word] = finding.settledBy === "author" ? (["bad", "error"] as const) : (["attention", "review"] as const)
  const margin = (mark: string): string => terminal.paint("quiet", `  ${mark} `)
  const place = placeOf({ ...finding, test: undefined })
  return [
    terminal.wrap(
      "",
      `${terminal.bold(terminal.paint(tone, `${word}[${plain(finding.check)}]`))}: ${plain(finding.summary)}`,
    ),
    ...(place === "" ? [] : [terminal.wrap(margin("-->"), plain(place))]),
    ...(finding.excerpt === undefined ? [] : [terminal.excerpt(margin("  |"), finding.excerpt)]),
    terminal.wrap(margin("  = help:"), plain(finding.advice)),
  ].join("\n")
}

/** Each finding as a compiler shows an error: the check, the place, the lines, and what to do. */
export const renderFindings = (findings: ReadonlyArray<GateFinding>): string =>
  findings.map((finding) => renderFinding(terminalOf(), finding)).join("\n\n")

const renderCheck = (terminal: Terminal, { name, status, detail }: GateCheck): string =>
  terminal.wrap(`${terminal.sign(checkBadge(status).tone)} ${plain(name).padEnd(10)}`, plain(detail))

export const renderGate = (result: GateResult): string => {
  const terminal = terminalOf()
  const answer = terminal.bold(terminal.paint(gateBadge(result).tone, `${answerOf(result)}:`))
  return [
    renderFindings(result.findings),
    result.signals.map((signal) => terminal.wrap(terminal.paint("quiet", "note: "), plain(signal))).join("\n"),
    result.checks.map((check) => renderCheck(terminal, check)).join("\n"),
    terminal.wrap("", `${answer} ${plain(result.reason)}`),
  ]
    .filter((section) => section !== "")
    .join("\n\n")
}
