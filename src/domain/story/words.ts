import { verdictOf } from "../acceptance.ts"
import type { CrewBlock, Ending, Outcome } from "../dispatch.ts"
import type { Diagnosis } from "../envelope.ts"
import type { ContextNote, Finding, Review, SensorReading, Usage } from "../evidence.ts"
import type { GateCheck, GateFinding, GateResult } from "../gate/result.ts"
import type { Round } from "../route/route.ts"
import { plural } from "../text.ts"

/** How a fact is shown. Only what ran and passed is `good`; what should have run and did not is `unchecked`. */
export type Tone = "good" | "bad" | "attention" | "unchecked" | "active" | "quiet"

/** Each tone has a sign of its own, so that nothing is told by colour alone. */
export const SIGNS: Record<Tone, string> = {
  good: "✓",
  bad: "✗",
  attention: "!",
  unchecked: "?",
  active: "›",
  quiet: "·",
}

export interface Badge {
  readonly tone: Tone
  readonly word: string
}

const NOT_RUN: Badge = { tone: "unchecked", word: "not run" }

const CHECK_BADGES: Record<GateCheck["status"], Badge> = {
  pass: { tone: "good", word: "passed" },
  fail: { tone: "bad", word: "failed" },
  needs_human: { tone: "attention", word: "needs you" },
  skipped: { tone: "unchecked", word: "skipped" },
  unavailable: { tone: "unchecked", word: "unavailable" },
  not_applicable: { tone: "quiet", word: "not applicable" },
}

export const checkBadge = (status: GateCheck["status"]): Badge => CHECK_BADGES[status]

export const gateBadge = (gate: GateResult | null, waived = false): Badge => {
  if (gate === null) return NOT_RUN
  return waived
    ? { tone: "attention", word: "waived" }
    : checkBadge(gate.needs_human ? "needs_human" : gate.project_gate)
}

export const reviewBadge = (review: Review | null): Badge => {
  const verdict = verdictOf(review)
  if (review === null || verdict === "not_run") return NOT_RUN
  return { tone: verdict === "PASS" ? "good" : "bad", word: `${verdict} ${Math.round(review.score)}` }
}

export const sensorBadge = (reading: SensorReading | null): Badge => {
  if (reading === null || reading.status === "not_run") return NOT_RUN
  if (reading.status === "findings") return { tone: "attention", word: plural(reading.findings.length, "finding") }
  return reading.status === "pass" ? { tone: "good", word: "no findings" } : checkBadge(reading.status)
}

// An agent's word is not evidence, so its finishing is no pass.
const ENDING_BADGES: Record<Ending, Badge> = {
  done: { tone: "quiet", word: "finished" },
  failed: { tone: "bad", word: "failed" },
  timeout: { tone: "bad", word: "timed out" },
  question: { tone: "attention", word: "asked" },
  blocked: { tone: "attention", word: "was blocked" },
  spawn_failure: { tone: "bad", word: "did not start" },
  outage: { tone: "unchecked", word: "met an outage" },
  interrupted: { tone: "unchecked", word: "was interrupted" },
}

export const endingBadge = (outcome: Outcome | null): Badge =>
  outcome === null ? { tone: "active", word: "at work" } : ENDING_BADGES[outcome.ending]

export const contextBadge = ({ status, tokens }: ContextNote): Badge => ({
  tone: status === "failed" || status === "timeout" ? "unchecked" : "quiet",
  word: status === "ok" ? plural(tokens, "token") : status,
})

export const contextDetail = ({ detail, sources }: ContextNote): string =>
  [detail, sources.join(", ")].filter(Boolean).join("; ")

/** The file, line and test that a gate finding points to. Empty if it names none. */
export const placeOf = ({ file, line, test }: GateFinding): string =>
  [file && (line === undefined ? file : `${file}:${line}`), test].filter(Boolean).join(" › ")

/** The four witnesses of a round, at a glance. */
export const evidenceOf = (round: Round | undefined): ReadonlyArray<Badge & { readonly name: string }> => [
  { name: "Gate", ...gateBadge(round?.gate ?? null, round?.waived) },
  { name: "CTO", ...reviewBadge(round?.reviews.cto ?? null) },
  { name: "COO", ...reviewBadge(round?.reviews.coo ?? null) },
  { name: "Entire", ...sensorBadge(round?.sensor ?? null) },
]

/** A link that may be followed, or null: `javascript:` and its like stay text. */
export const webLink = (url: string | null | undefined): string | null =>
  url && /^https?:\/\/[^\s<>\\]+$/i.test(url) ? url : null

/** A name from a schema, as prose. */
export const spaced = (name: string): string => name.replaceAll("_", " ")

export const findingLine = ({ severity, file, summary }: Finding): string =>
  `${severity}${file === null ? "" : ` ${file}`}: ${summary}`

export const crewLine = ({ crew_id, status, fallback_reason, teardown_ok }: CrewBlock): string =>
  [
    `Crew ${crew_id}: ${spaced(status)}`,
    ...(fallback_reason === null ? [] : [`fell back (${spaced(fallback_reason)})`]),
    ...(status === "running" ? [] : [teardown_ok ? "torn down" : "not torn down"]),
  ].join(", ")

export const diagnosisLine = ({ failure_edge, failure_mode, next_action }: Diagnosis): string =>
  `edge: ${spaced(failure_edge)}, mode: ${spaced(failure_mode)}, next action: ${spaced(next_action)}`

/** A tool that reports no price is not free, so null is never shown as zero. */
export const dollars = (usd: number | null): string => {
  if (usd === null) return "no price"
  return usd > 0 && usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`
}

export const duration = (ms: number): string => {
  if (ms < 999.5) return `${Math.round(Math.max(ms, 0))}ms`
  const seconds = Math.round(ms / 1000)
  if (seconds < 60) return `${seconds}s`
  const minutes = Math.floor(seconds / 60)
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`
}

export const ago = (at: string, now: number): string => {
  const minutes = Math.floor((now - Date.parse(at)) / 60_000)
  if (minutes < 1) return "just now"
  if (minutes < 60) return `${minutes}m ago`
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`
}

export const count = (number: number): string => number.toLocaleString("en")

export const costLine = ({ usd, ms, input_tokens, output_tokens }: Usage): string =>
  [
    usd === null ? "no price reported" : dollars(usd),
    duration(ms),
    ...(input_tokens + output_tokens === 0 ? [] : [`${count(input_tokens)} tokens in, ${count(output_tokens)} out`]),
  ].join(", ")

export const shortCommit = (commit: string): string => commit.slice(0, 8)
