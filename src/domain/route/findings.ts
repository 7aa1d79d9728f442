import { PASS_MARK, verdictOf } from "../acceptance.ts"
import type { Feedback } from "../dispatch.ts"
import type { JudgeRole, Review } from "../evidence.ts"
import type { GateFinding } from "../gate/result.ts"
import type { Round } from "./route.ts"

const fromGate = ({ check, summary, test, file, line, excerpt, advice }: GateFinding): Feedback => ({
  from: "gate",
  text: [
    `${check}: ${summary}`,
    test && `Test: ${test}`,
    file && `At ${file}${line === undefined ? "" : `:${line}`}`,
    excerpt,
    advice,
  ]
    .filter(Boolean)
    .join("\n"),
})

const fromJudge = (from: JudgeRole, review: Review | null): ReadonlyArray<Feedback> => {
  if (review === null || verdictOf(review) !== "FAIL") return []
  const findings = review.findings.map(
    ({ severity, file, summary }) => `${severity}${file === null ? "" : ` in ${file}`}: ${summary}`,
  )
  const texts =
    findings.length > 0
      ? findings
      : [`${review.verdict}, scored ${review.score} (${PASS_MARK} passes). ${review.reason}`.trim()]
  return texts.map((text) => ({ from, text }))
}

/** What the agent can do something about. Matters that only a person can settle are left out: it should not hide them. */
export const findingsOf = ({ gate, reviews }: Round): ReadonlyArray<Feedback> => {
  const own = gate?.findings.filter(({ settledBy, kind }) => settledBy === "author" || kind === "unproven") ?? []
  const unexplained = own.length === 0 && gate?.project_gate === "fail" && !gate.needs_human
  return [
    ...(unexplained ? [{ from: "gate" as const, text: gate.reason }] : own.map(fromGate)),
    ...fromJudge("cto", reviews.cto),
    ...fromJudge("coo", reviews.coo),
  ]
}
