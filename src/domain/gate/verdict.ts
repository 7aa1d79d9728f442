import { bounded, oneLine, plural } from "../text.ts"
import { baselineCheck, whyTooMany, whyUnrunnable } from "./checks/baseline.ts"
import { candidateCheck } from "./checks/candidate.ts"
import { censusCheck } from "./checks/census.ts"
import { heldCheck } from "./checks/held.ts"
import { proofCheck } from "./checks/proof.ts"
import { type Evidence, lastLines, type Outcome, testHistory } from "./evidence.ts"
import { type GateCheck, type GateFinding, type GateResult, unchecked } from "./result.ts"
import { failedStep, type Run } from "./run.ts"

const isAuthors = ({ settledBy }: Pick<GateFinding, "settledBy">): boolean => settledBy === "author"

const authorsFirst = <A extends Pick<GateFinding, "settledBy">>(findings: ReadonlyArray<A>): ReadonlyArray<A> => [
  ...findings.filter(isAuthors),
  ...findings.filter((finding) => !isAuthors(finding)),
]

const headline = (findings: ReadonlyArray<Pick<GateFinding, "summary">>): string =>
  `${findings[0]?.summary}${findings.length > 1 ? ` (${plural(findings.length - 1, "more finding")})` : ""}`

/** The result with more findings. One that its author can settle fails it; any other leaves it to a person. */
export const withFindings = (result: GateResult, more: ReadonlyArray<GateFinding>): GateResult => {
  if (more.length === 0) return result
  const findings = authorsFirst([...more, ...result.findings])
  const checks = result.checks.map((check): GateCheck => {
    const own = findings.filter((finding) => finding.check === check.name)
    return own.length === 0
      ? check
      : { name: check.name, status: own.some(isAuthors) ? "fail" : "needs_human", detail: headline(own) }
  })
  const needs_human = !findings.some(isAuthors)
  return { ...result, project_gate: "fail", needs_human, reason: headline(findings), checks, findings }
}

const RUN_CHECKS = ["baseline", "candidate", "held", "proof", "census"] as const

/** A gate that could not run. `run` is the one that shows why. */
export const couldNotRun = (status: "skipped" | "unavailable", reason: string, run?: Run): GateResult => {
  const step = run && failedStep(run)
  const output = step && lastLines(step.output)
  return {
    ...unchecked(status, reason),
    checks: RUN_CHECKS.map((name) => ({
      name,
      status,
      detail: name === "baseline" ? (output ? `It ended with: ${output.slice(-300)}` : reason) : "Not run.",
    })),
  }
}

/** Under `verify.strict`, a gate that could not run fails. */
export const strictly = (result: GateResult): GateResult =>
  result.project_gate !== "skipped" && result.project_gate !== "unavailable"
    ? result
    : withFindings(result, [
        {
          check: "baseline",
          kind: "unrunnable",
          settledBy: "author",
          summary: result.reason,
          advice: "The change is not at fault. The gate is strict, so it fails until it can run.",
        },
      ])

/** The answer that the runs give. */
export const verdict = (evidence: Evidence): GateResult => {
  const { base, candidate, before, control } = evidence
  const tooMany = whyTooMany([...base, candidate, evidence.held, ...(before ?? []), control])
  if (tooMany !== null) return couldNotRun("unavailable", tooMany)
  const unrunnable = whyUnrunnable(base[0], candidate)
  if (unrunnable !== null) return couldNotRun("unavailable", unrunnable, candidate)
  const history = testHistory(evidence)
  const held = heldCheck(evidence, history)
  const proof = proofCheck(evidence)
  const proven = proof.status === undefined && proof.findings === undefined
  const outcomes: Record<(typeof RUN_CHECKS)[number], Outcome> = {
    baseline: baselineCheck(evidence),
    candidate: candidateCheck(evidence),
    held,
    proof,
    census: censusCheck(evidence, history, held, proven),
  }
  const passed: GateResult = {
    project_gate: "pass",
    reason: proven ? proof.detail : `${outcomes.candidate.detail} No proof is needed.`,
    needs_human: false,
    environment: null,
    checks: RUN_CHECKS.map((name) => ({
      name,
      status: outcomes[name].status ?? "pass",
      detail: outcomes[name].detail,
    })),
    findings: [],
    signals: RUN_CHECKS.flatMap((name) => outcomes[name].signals ?? []),
  }
  return withFindings(
    passed,
    RUN_CHECKS.flatMap((check) => (outcomes[check].findings ?? []).map((finding) => ({ check, ...finding }))),
  )
}

export const withSecrets = (result: GateResult, secrets: ReadonlyArray<GateFinding>): GateResult => {
  const checks = [...result.checks, { name: "secrets", status: "pass", detail: "No credential is added." } as const]
  if (secrets.length === 0) return { ...result, checks }
  // Quoted lines could hold the credential, in a shape that only the scanner knows.
  const findings = result.findings.map((finding) => ({ ...finding, excerpt: undefined }))
  return withFindings({ ...result, checks, findings, signals: [] }, secrets)
}

const MAX_FINDINGS = 20
const MAX_OF_A_KIND = 8
const MAX_SIGNALS = 12
const LINE_LIMIT = 500
const EXCERPT_LIMIT = 1500

export const storableFindings = (
  findings: ReadonlyArray<GateFinding>,
  redact: (text: string) => string,
): ReadonlyArray<GateFinding> => {
  const line = (text: string): string => bounded(oneLine(redact(text)), LINE_LIMIT)
  const seen = new Map<string, number>()
  return findings
    .filter(({ kind }) => (seen.set(kind, (seen.get(kind) ?? 0) + 1).get(kind) ?? 0) <= MAX_OF_A_KIND)
    .slice(0, MAX_FINDINGS)
    .map(({ summary, advice, test, file, line: number, excerpt, ...rest }) => ({
      ...rest,
      summary: line(summary),
      advice: line(advice),
      ...(test === undefined ? {} : { test: line(test) }),
      ...(file === undefined ? {} : { file: line(file) }),
      ...(number === undefined ? {} : { line: number }),
      ...(excerpt ? { excerpt: bounded(redact(excerpt), EXCERPT_LIMIT) } : {}),
    }))
}

/** The result as a journal may hold it: redacted, with every string and list bounded. */
export const storable = (result: GateResult, redact: (text: string) => string): GateResult => {
  const line = (text: string): string => bounded(oneLine(redact(text)), LINE_LIMIT)
  return {
    ...result,
    reason: line(result.reason),
    checks: result.checks.map((check) => ({ ...check, detail: line(check.detail) })),
    findings: storableFindings(result.findings, redact),
    signals: result.signals.slice(0, MAX_SIGNALS).map(line),
  }
}
