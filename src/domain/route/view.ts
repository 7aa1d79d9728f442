import { judgedScore, verdictOf } from "../acceptance.ts"
import type { CrewBlock } from "../dispatch.ts"
import type { Diagnosis, Envelope } from "../envelope.ts"
import type { GateResult } from "../gate/result.ts"
import { attemptsUsed, currentRound, type Round, type Route } from "./route.ts"
import { usageIn } from "./spend.ts"
import type { State, Transition } from "./states.ts"

/** A route as `--json` prints it. */
export interface RouteView {
  readonly issue: string
  readonly title: string
  readonly state: State
  readonly attempt: number
  readonly envelope: Envelope
  readonly transitions: ReadonlyArray<Transition>
  readonly gate: GateResult | null
  readonly crew?: CrewBlock
}

export const routeId = (bead: string): string => `route-${bead}`

const lifecycleOf = (route: Route): Envelope["outcome"]["lifecycle"] => {
  switch (route.state) {
    case "accepted":
    case "closed":
      return "completed"
    case "failed":
      // Only a cancelled route ends with no layer at fault.
      return route.diagnosis?.failure_edge === "none" ? "skipped" : "failed"
    case "retry":
    case "blocked":
      return route.state
    default:
      return "in_flight"
  }
}

const diagnosisOf = ({ diagnosis, state }: Route): Diagnosis =>
  diagnosis ?? { failure_edge: "none", failure_mode: "none", next_action: state === "accepted" ? "close" : "no_op" }

const judgmentOf = (route: Route, round: Round | undefined): Envelope["judgment"] => {
  const findings = [round?.reviews.cto, round?.reviews.coo].flatMap((review) => review?.findings ?? [])
  return {
    cto_verdict: verdictOf(round?.reviews.cto ?? null),
    coo_verdict: verdictOf(round?.reviews.coo ?? null),
    accepted: round?.accepted ?? false,
    score: round === undefined ? 0 : judgedScore(round),
    critical_findings: findings.filter(({ severity }) => severity === "CRITICAL").length,
    bookbag_ref: route.opened.bead,
  }
}

/** Each section is read from its own authority's events, for the current round. */
export const envelopeOf = (route: Route): Envelope => {
  const { opened, planned, published } = route
  const round = currentRound(route)
  const judgment = judgmentOf(route, round)
  const sensed = round?.sensor?.findings ?? []
  const { failure_edge, failure_mode, next_action } = diagnosisOf(route)
  return {
    schema_version: "1.0",
    route_id: routeId(opened.bead),
    bd_id: opened.bd_id,
    plan_id: planned.plan_id,
    plan_unit: planned.plan_unit,
    wayfinder_id: planned.wayfinder_id,
    knowledge_anchor: planned.knowledge_anchor,
    ...route.classified.classification,
    capability: route.admitted?.capability ?? null,
    runtime: {
      dispatcher: round?.dispatch.dispatcher ?? null,
      firstmate_crew_id:
        route.rounds.findLast(({ dispatch }) => dispatch.dispatcher === "firstmate")?.dispatch.crew_id ?? null,
      orca_worktree_id: round?.runtime.orca_worktree_id ?? null,
      orca_terminal_id: round?.runtime.orca_terminal_id ?? null,
      hermes_session_id: round?.runtime.hermes_session_id ?? null,
      cycle_session_id: round?.dispatch.cycle ?? null,
    },
    artifact: {
      repository: opened.repository,
      worktree_path_ref: null,
      base_ref: round?.dispatch.base_ref ?? null,
      base_commit: round?.dispatch.base ?? null,
      branch: published?.branch ?? null,
      commit: round?.artifact?.commit ?? null,
      report_ref: round?.artifact?.report_ref ?? null,
    },
    verification: {
      project_gate: round?.gate?.project_gate ?? "skipped",
      project_gate_reason: round?.gate?.reason ?? "the gate has not run",
      entire: {
        status: round?.sensor?.status ?? "not_run",
        finding_classes: [...new Set(sensed.map((finding) => finding.class))],
        finding_count: sensed.length,
      },
    },
    judgment,
    outcome: {
      lifecycle: lifecycleOf(route),
      quality: judgment.score / 100,
      cost_ms: Math.round(usageIn(route.events).ms),
      failure_edge,
      failure_mode,
      fallback_reason: route.fallback,
      next_action,
      learning_ref: route.learningRef,
    },
  }
}

export const viewOf = (route: Route): RouteView => ({
  issue: route.opened.issue,
  title: route.opened.title,
  state: route.state,
  attempt: attemptsUsed(route),
  envelope: envelopeOf(route),
  transitions: route.transitions,
  gate: currentRound(route)?.gate ?? null,
  ...(route.crew === null ? {} : { crew: route.crew }),
})
