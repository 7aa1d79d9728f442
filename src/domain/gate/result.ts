import * as S from "effect/Schema"
import { ProjectGate } from "../envelope.ts"

export const GateCheck = S.Struct({
  /** baseline, candidate, held, proof, census or secrets. */
  name: S.String,
  status: S.Literal("pass", "fail", "needs_human", "skipped", "unavailable", "not_applicable"),
  detail: S.String,
})
export type GateCheck = typeof GateCheck.Type

export const GateFinding = S.Struct({
  check: S.String,
  /** A stable name for the kind. `unproven` makes the cycle ask the agent once for a test. */
  kind: S.String,
  /** Who can settle it: the change's author, or only a person. */
  settledBy: S.Literal("author", "person"),
  summary: S.String,
  advice: S.String,
  test: S.optional(S.String),
  file: S.optional(S.String),
  line: S.optional(S.Number),
  /** A few lines of the diff or of the test's output. */
  excerpt: S.optional(S.String),
})
export type GateFinding = typeof GateFinding.Type

/** The gate's answer for one commit, as `school verify --json` prints it. */
export const GateResult = S.Struct({
  project_gate: ProjectGate,
  reason: S.String,
  needs_human: S.Boolean,
  environment: S.NullOr(S.Literal("nix", "host")),
  checks: S.Array(GateCheck),
  findings: S.Array(GateFinding),
  /** What no run can decide, for the judges. */
  signals: S.Array(S.String),
})
export type GateResult = typeof GateResult.Type

/** An answer reached without running any check. */
export const unchecked = (project_gate: Exclude<ProjectGate, "pass">, reason: string): GateResult => ({
  project_gate,
  reason,
  needs_human: false,
  environment: null,
  checks: [],
  findings: [],
  signals: [],
})

export const plainlyFailed = (gate: GateResult): boolean => gate.project_gate === "fail" && !gate.needs_human
