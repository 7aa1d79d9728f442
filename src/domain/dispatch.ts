import * as S from "effect/Schema"
import { type Capability, type Classification, DispatcherName } from "./envelope.ts"
import { Usage } from "./evidence.ts"
import type { Issue } from "./issue.ts"

export const Deliverable = S.Literal("change", "report")
export type Deliverable = typeof Deliverable.Type

/** The journalled part of one run of an agent: enough to find its work again after a crash. */
export const Dispatch = S.Struct({
  /** Unique, and safe in a ref or a file name. */
  id: S.String,
  dispatcher: DispatcherName,
  agent: S.String,
  cycle: S.String,
  /** Set for FirstMate: `fm-<cycle>-<issue>`, within FirstMate's rules for an id. */
  crew_id: S.NullOr(S.String),
  base_ref: S.String,
  /** The commit of the default branch that the change is measured against. */
  base: S.String,
  /** What the workspace holds at first: the base, or earlier work. */
  start: S.String,
  /** The parents of the captured commit. */
  parents: S.Array(S.String),
})
export type Dispatch = typeof Dispatch.Type

/** Something that the agent must answer in its next round. */
export const Feedback = S.Struct({
  from: S.Literal("gate", "cto", "coo", "person", "conflict", "earlier_attempt"),
  text: S.String,
})
export type Feedback = typeof Feedback.Type

export interface ContextSection {
  readonly layer: string
  readonly title: string
  readonly text: string
}

/** All that a dispatcher needs to brief an agent and capture its work. */
export interface Order {
  readonly dispatch: Dispatch
  readonly issue: Issue
  readonly deliverable: Deliverable
  readonly classification: Classification
  readonly capability: Capability
  /** From 1. */
  readonly attempt: number
  readonly feedback: ReadonlyArray<Feedback>
  /** The report of the round before, for an issue that delivers a report. */
  readonly earlierReport: string | null
  readonly context: ReadonlyArray<ContextSection>
  readonly commitMessage: string
}

export const RuntimeIds = S.Struct({
  /** An opaque hash: the real id holds a home path. */
  orca_worktree_id: S.optional(S.String),
  orca_terminal_id: S.optional(S.String),
  hermes_session_id: S.optional(S.String),
})
export type RuntimeIds = typeof RuntimeIds.Type

export const FallbackReason = S.Literal("spawn_failure", "timeout", "blocked", "crew_failed")
export type FallbackReason = typeof FallbackReason.Type

export const CrewBlock = S.Struct({
  crew_id: S.String,
  status: S.Literal("running", "done", "timeout", "blocked", "failed", "spawn_failed"),
  fallback_reason: S.NullOr(FallbackReason),
  teardown_ok: S.Boolean,
})
export type CrewBlock = typeof CrewBlock.Type

/**
 * How a run ended. `question` is an agent's `needs-decision:`; `outage` is no fault of the agent (its login, a rate
 * limit, a missing tool); `interrupted` is our own stop or death.
 */
export const Ending = S.Literal(
  "done",
  "failed",
  "timeout",
  "question",
  "blocked",
  "spawn_failure",
  "outage",
  "interrupted",
)
export type Ending = typeof Ending.Type

export const Outcome = S.Struct({
  ending: Ending,
  /** One or two sentences: the agent's question, or why it did not finish. */
  note: S.String,
  usage: Usage,
  runtime: RuntimeIds,
  /** For an outage: whether a person must mend a login, and when the provider's limit resets, as an ISO time. */
  auth: S.optional(S.Boolean),
  retry_at: S.optional(S.String),
  /** For a crew: whether its worktree is gone. */
  teardown_ok: S.optional(S.Boolean),
})
export type Outcome = typeof Outcome.Type

/** What a dispatcher hands back, however the run ended. */
export interface Delivery extends Outcome {
  /** Kept under `captureRef`. Null when the workspace held nothing that the base does not. */
  readonly commit: string | null
  /** The report's name in the local store. */
  readonly reportRef: string | null
}

export const captureRef = (dispatchId: string): string => `refs/school/captures/${dispatchId}`

/** Where one dispatch's files are in the local store. */
export const runFile = (dispatchId: string, name: "brief.md" | "report.md" | "agent.log" | (string & {})): string =>
  `runs/${dispatchId}/${name}`
