import * as S from "effect/Schema"

export const Intent = S.Literal("plan", "work", "debug", "review", "optimize", "compound", "research")
export type Intent = typeof Intent.Type

export const Difficulty = S.Literal("easy", "medium", "hard", "diploma")
export type Difficulty = typeof Difficulty.Type

export const SchoolRole = S.Literal("student", "senior-student", "teacher", "faculty")
export type SchoolRole = typeof SchoolRole.Type

export const TaskRole = S.Literal("coder", "searcher", "executor", "browser", "reviewer")
export type TaskRole = typeof TaskRole.Type

export const DispatcherName = S.Literal("firstmate", "direct-orca", "local")
export type DispatcherName = typeof DispatcherName.Type

export const ProjectGate = S.Literal("pass", "fail", "skipped", "unavailable", "not_applicable")
export type ProjectGate = typeof ProjectGate.Type

export const EntireStatus = S.Literal("pass", "findings", "skipped", "unavailable", "not_run")
export const Verdict = S.Literal("PASS", "FAIL", "pending", "not_run")
export const Lifecycle = S.Literal("completed", "failed", "retry", "blocked", "in_flight", "skipped")

export const FailureEdge = S.Literal(
  "none",
  "model",
  "task_contract",
  "skill",
  "tool",
  "runtime",
  "verifier",
  "environment",
  "judge",
)
export type FailureEdge = typeof FailureEdge.Type

export const FailureMode = S.Literal(
  "none",
  "syntax",
  "wrong_file",
  "missing_artifact",
  "missing_evidence",
  "identity_mismatch",
  "spawn_failure",
  "timeout",
  "auth",
  "incomplete",
  "quality",
  "disagreement",
  "unknown",
)
export type FailureMode = typeof FailureMode.Type

export const NextAction = S.Literal(
  "close",
  "retry_same",
  "change_capability",
  "repair_contract",
  "repair_runtime",
  "escalate",
  "human_decision",
  "no_op",
)
export type NextAction = typeof NextAction.Type

const Text = S.NullOr(S.String)
const Names = S.Array(S.String)
export const Score = S.Number.pipe(S.between(0, 100))

export const Classification = S.Struct({
  intent: Intent,
  domain: S.String,
  difficulty: Difficulty,
  primary_workflow: S.String,
  overlays: Names.pipe(S.maxItems(2)),
  route_reason: S.String,
})
export type Classification = typeof Classification.Type

export const Capability = S.Struct({
  version: S.String,
  school_role: SchoolRole,
  task_role: TaskRole,
  profile: Text,
  skills: Names,
  allowed_tools: Names,
  hermes_toolsets: Names,
  gate_min: Score,
  gate_max: Score,
  escalation: Names,
})
export type Capability = typeof Capability.Type

/** Which layer should change, how it failed, and what to do about it. */
export const Diagnosis = S.Struct({ failure_edge: FailureEdge, failure_mode: FailureMode, next_action: NextAction })
export type Diagnosis = typeof Diagnosis.Type

/** The route envelope, version 1.0: an index into a route's evidence. What is absent is null or `not_run`. */
export const Envelope = S.Struct({
  schema_version: S.Literal("1.0"),
  route_id: Text,
  bd_id: Text,
  plan_id: Text,
  plan_unit: Text,
  wayfinder_id: Text,
  knowledge_anchor: Text,
  ...Classification.fields,
  capability: S.NullOr(Capability),
  runtime: S.Struct({
    dispatcher: S.NullOr(DispatcherName),
    firstmate_crew_id: Text,
    orca_worktree_id: Text,
    orca_terminal_id: Text,
    hermes_session_id: Text,
    cycle_session_id: Text,
  }),
  artifact: S.Struct({
    repository: Text,
    worktree_path_ref: Text,
    base_ref: Text,
    base_commit: Text,
    branch: Text,
    commit: Text,
    report_ref: Text,
  }),
  verification: S.Struct({
    project_gate: ProjectGate,
    project_gate_reason: S.String,
    entire: S.Struct({ status: EntireStatus, finding_classes: Names, finding_count: S.NonNegativeInt }),
  }),
  judgment: S.Struct({
    cto_verdict: Verdict,
    coo_verdict: Verdict,
    accepted: S.Boolean,
    score: Score,
    critical_findings: S.NonNegativeInt,
    bookbag_ref: Text,
  }),
  outcome: S.Struct({
    lifecycle: Lifecycle,
    quality: S.Number.pipe(S.between(0, 1)),
    cost_ms: S.NonNegativeInt,
    failure_edge: FailureEdge,
    failure_mode: FailureMode,
    fallback_reason: Text,
    next_action: NextAction,
    learning_ref: Text,
  }),
})
export type Envelope = typeof Envelope.Type
