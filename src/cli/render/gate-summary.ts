import type { GateFinding, GateResult } from "../../domain/gate/result.ts"
import { code, codeBlock, fitted, inline, table } from "../../domain/markdown.ts"
import { checkBadge, placeOf, SIGNS } from "../../domain/story/words.ts"
import { answerOf } from "./gate.ts"

/** It is also posted as a check's summary, which GitHub limits to 65,535 bytes. */
const LONGEST = 21_000

const findingSection = (finding: GateFinding): ReadonlyArray<string> => [
  `### ${finding.settledBy === "author" ? "To fix" : "To review"}: ${inline(finding.summary)}`,
  ...(placeOf(finding) === "" ? [] : [code(placeOf(finding))]),
  ...(finding.excerpt === undefined ? [] : [codeBlock(finding.excerpt)]),
  inline(finding.advice),
]

/** The gate's answer as Markdown, for a GitHub job summary. */
export const gateSummary = (result: GateResult): string =>
  fitted(
    [
      `## Gate: ${answerOf(result)}`,
      inline(result.reason),
      table(
        ["", "Check", "Detail"],
        result.checks.map(({ name, status, detail }) => [SIGNS[checkBadge(status).tone], inline(name), inline(detail)]),
      ),
      ...result.findings.flatMap(findingSection),
      ...(result.signals.length === 0
        ? []
        : ["### Notes", result.signals.map((note) => `- ${inline(note)}`).join("\n")]),
    ].join("\n\n"),
    LONGEST,
  )
