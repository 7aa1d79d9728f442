import * as S from "effect/Schema"
import { EntireStatus, Score } from "./envelope.ts"

/** What a step cost. `usd` is null where the tool reports no price. */
export const Usage = S.Struct({
  ms: S.Number,
  usd: S.NullOr(S.Number),
  input_tokens: S.Number,
  output_tokens: S.Number,
})
export type Usage = typeof Usage.Type

export const NO_USAGE: Usage = { ms: 0, usd: null, input_tokens: 0, output_tokens: 0 }

export const addUsage = (a: Usage, b: Usage): Usage => ({
  ms: a.ms + b.ms,
  usd: a.usd === null && b.usd === null ? null : (a.usd ?? 0) + (b.usd ?? 0),
  input_tokens: a.input_tokens + b.input_tokens,
  output_tokens: a.output_tokens + b.output_tokens,
})

export const Severity = S.Literal("CRITICAL", "HIGH", "MEDIUM", "LOW")
export type Severity = typeof Severity.Type

export const Finding = S.Struct({ severity: Severity, class: S.String, file: S.NullOr(S.String), summary: S.String })
export type Finding = typeof Finding.Type

export const JudgeRole = S.Literal("cto", "coo")
export type JudgeRole = typeof JudgeRole.Type

/** One judge's answer. With `not_run`, `reason` says why there is none. */
export const Review = S.Struct({
  verdict: S.Literal("PASS", "FAIL", "not_run"),
  score: Score,
  findings: S.Array(Finding),
  reason: S.String,
  usage: Usage,
  /** When the provider said that it will answer again, as an ISO time. */
  retry_at: S.optional(S.String),
})
export type Review = typeof Review.Type

/** What Entire saw. It informs the judges and never blocks. */
export const SensorReading = S.Struct({ status: EntireStatus, reason: S.String, findings: S.Array(Finding) })
export type SensorReading = typeof SensorReading.Type

/** What one context layer gave to a brief. The text itself is not stored. */
export const ContextNote = S.Struct({
  layer: S.String,
  status: S.Literal("ok", "empty", "missing", "failed", "timeout"),
  detail: S.String,
  /** Repository paths, route ids and the like. */
  sources: S.Array(S.String),
  tokens: S.Number,
})
export type ContextNote = typeof ContextNote.Type
