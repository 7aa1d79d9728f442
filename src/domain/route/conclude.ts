import { gateCleared, isAcceptable, verdictOf } from "../acceptance.ts"
import type { Ending, FallbackReason, Feedback, Outcome } from "../dispatch.ts"
import type { Diagnosis, FailureEdge, FailureMode } from "../envelope.ts"
import { type GateResult, plainlyFailed } from "../gate/result.ts"
import type { NewEvent } from "./events.ts"
import { findingsOf } from "./findings.ts"
import { RETRY_LIMIT, type Round, type Route } from "./route.ts"

export interface Rules {
  readonly cycle: string
  readonly repairs: number
}

const forPerson = (failure_edge: FailureEdge, failure_mode: FailureMode): Diagnosis => ({
  failure_edge,
  failure_mode,
  next_action: "human_decision",
})

interface Failure {
  readonly reason: string
  readonly edge: FailureEdge
  readonly mode: FailureMode
  readonly findings?: ReadonlyArray<Feedback>
  /** Another attempt could not go better. */
  readonly final?: boolean
}

/** Once a branch is out, a failed repair waits for a person: starting again would discard what they have seen. */
const fail = (
  route: Route,
  { cycle }: Rules,
  { reason, edge, mode, findings = [], final = false }: Failure,
): NewEvent => {
  if (route.published !== null)
    return { type: "Blocked", on: "repair", reason: `the repair failed: ${reason}`, diagnosis: forPerson(edge, mode) }
  const last = route.failedAttempts + 1 >= RETRY_LIMIT
  const next_action = final
    ? "repair_runtime"
    : last
      ? "escalate"
      : edge === "model"
        ? "change_capability"
        : "retry_same"
  return {
    type: "AttemptFailed",
    cycle,
    reason,
    final,
    diagnosis: { failure_edge: edge, failure_mode: mode, next_action },
    feedback: [reason, ...findings.map(({ text }) => text)].map((text) => ({ from: "earlier_attempt", text })),
  }
}

const FALLBACKS: Partial<Record<Ending, FallbackReason>> = {
  spawn_failure: "spawn_failure",
  timeout: "timeout",
  blocked: "blocked",
  question: "blocked",
}

/** A wait that uses no attempt. It holds for the rest of `cycle`, and until `retry_at`. */
export const pause = (
  cycle: string,
  reason: string,
  options: {
    readonly edge: FailureEdge
    readonly mode?: FailureMode
    readonly retryAt?: string | undefined
    readonly redo?: boolean
  },
): NewEvent => ({
  type: "Paused",
  cycle,
  reason,
  retry_at: options.retryAt ?? null,
  redo: options.redo ?? false,
  diagnosis: {
    failure_edge: options.edge,
    failure_mode: options.mode ?? "unknown",
    next_action: options.mode === "auth" ? "repair_runtime" : "retry_same",
  },
})

/** What follows a run that did not deliver. */
export const afterUnfinished = (
  route: Route,
  { dispatch }: Round,
  { ending, note, auth, retry_at }: Outcome,
  rules: Rules,
): NewEvent => {
  if (ending === "interrupted")
    return pause(dispatch.cycle, "the run was cut off, and its work so far is kept", {
      edge: "runtime",
      mode: "incomplete",
      redo: true,
    })
  if (dispatch.dispatcher !== "local")
    return { type: "FellBack", reason: FALLBACKS[ending] ?? "crew_failed", detail: `${dispatch.dispatcher}: ${note}` }
  switch (ending) {
    case "outage":
    case "spawn_failure": {
      const mode = auth === true ? "auth" : ending === "spawn_failure" ? "spawn_failure" : "unknown"
      return pause(rules.cycle, `outage: ${note}`, {
        edge: "environment",
        mode,
        retryAt: retry_at,
        redo: true,
      })
    }
    case "question":
    case "blocked":
      return {
        type: "Blocked",
        on: "question",
        reason: `${dispatch.agent} asks: ${note}`,
        diagnosis: forPerson("task_contract", "incomplete"),
      }
    case "timeout":
      return fail(route, rules, {
        reason: note,
        edge: "runtime",
        mode: "timeout",
      })
    default:
      return fail(route, rules, { reason: `the agent did not deliver: ${note}`, edge: "model", mode: "incomplete" })
  }
}

const repairOr = (route: Route, round: Round, rules: Rules, reason: string, otherwise: NewEvent): NewEvent =>
  route.repairs < rules.repairs
    ? { type: "RepairAsked", cause: "findings", reason, feedback: findingsOf(round) }
    : otherwise

export const afterMissingReport = (route: Route, rules: Rules): NewEvent =>
  fail(route, rules, { reason: "the agent wrote no report", edge: "model", mode: "missing_artifact" })

/** What follows the gate, or null if the work goes on to the judges. */
export const afterGate = (route: Route, round: Round, gate: GateResult, rules: Rules): NewEvent | null => {
  const found = (kind: string): boolean => gate.findings.some((finding) => finding.kind === kind)
  const reason = `the gate failed: ${gate.reason}`
  if (plainlyFailed(gate)) {
    if (found("unrunnable"))
      return fail(route, rules, { reason, edge: "verifier", mode: "missing_evidence", final: true })
    const mode = round.artifact?.commit === null ? "missing_artifact" : "quality"
    return repairOr(
      route,
      round,
      rules,
      reason,
      fail(route, rules, { reason, edge: "model", mode, findings: findingsOf(round) }),
    )
  }
  // Asked once only: pressing harder breeds invented tests.
  const askForTest = found("unproven") && !round.waived && !route.askedForTest && route.repairs < rules.repairs
  return askForTest
    ? { type: "RepairAsked", cause: "unproven", reason: "no test shows the change", feedback: findingsOf(round) }
    : null
}

/** What follows both judges' answers. */
export const afterReview = (route: Route, round: Round, gate: GateResult, rules: Rules): NewEvent => {
  if (isAcceptable(round)) return { type: "Accepted", work: round.dispatch.id }
  const failing = (["cto", "coo"] as const)
    .filter((role) => verdictOf(round.reviews[role]) !== "PASS")
    .map((role) => role.toUpperCase())
  if (failing.length === 0 && !gateCleared(round)) {
    const reason = gate.needs_human
      ? `the gate needs a person: ${gate.reason}`
      : `unverified, the gate is ${gate.project_gate}: ${gate.reason}`
    return { type: "Blocked", on: "gate", reason, diagnosis: forPerson("verifier", "missing_evidence") }
  }
  const reason =
    failing.length === 2 ? "both judges failed it" : `the judges disagree: the ${failing.join("")} failed it`
  const settled: NewEvent =
    failing.length === 2
      ? fail(route, rules, { reason, edge: "model", mode: "quality", findings: findingsOf(round) })
      : { type: "Blocked", on: "disagreement", reason, diagnosis: forPerson("judge", "disagreement") }
  return repairOr(route, round, rules, reason, settled)
}
