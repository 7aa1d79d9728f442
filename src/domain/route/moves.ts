import { verdictOf } from "../acceptance.ts"
import type { Decision, RouteEvent } from "./events.ts"
import { currentRound, RETRY_LIMIT, type Route } from "./route.ts"
import { isWaiting, type State } from "./states.ts"

/** The states that an event walks through, and why. */
export interface Move {
  readonly path: ReadonlyArray<State>
  readonly reason: string
}

const STAY: Move = { path: [], reason: "" }

/** A waiting route first returns to the state that was interrupted. */
const resuming = ({ state, interrupted }: Route, path: ReadonlyArray<State>): ReadonlyArray<State> =>
  isWaiting(state) && interrupted !== null ? [...new Set([interrupted, ...path])] : path

const decisionMove = ({ state }: Route, { kind, by, text }: Decision): Move => {
  const reason = (what: string): string => `${what} by ${by}${text === "" ? "" : `: ${text}`}`
  switch (kind) {
    case "reject":
      return { path: ["failed"], reason: reason("rejected") }
    case "cancel":
      return { path: ["failed"], reason: reason("cancelled") }
    case "merged":
      return {
        path: state === "accepted" || state === "blocked" ? ["closed"] : ["blocked", "closed"],
        reason: reason("merged"),
      }
    case "approve":
      return state === "accepted" ? { path: ["closed"], reason: reason("approved") } : STAY
    case "fix":
    case "retry":
      return { path: state === "retry" ? [] : ["retry"], reason: reason(kind === "fix" ? "change asked" : "retried") }
  }
}

/** `after` already holds the event's evidence, and is still in the state before it. */
export const moveOf = (after: Route, event: RouteEvent): Move => {
  const round = currentRound(after)
  switch (event.type) {
    case "Admitted":
      return { path: after.state === "planned" ? ["ready"] : [], reason: event.reason }
    case "Dispatched": {
      const { agent, dispatcher } = event.dispatch
      const claim: ReadonlyArray<State> = isWaiting(after.state)
        ? ["ready", "claimed"]
        : after.state === "ready"
          ? ["claimed"]
          : []
      const repair = after.events.findLast(({ type }) => type === "RepairAsked")
      const cause = claim.length === 0 && repair?.type === "RepairAsked" ? `, to repair: ${repair.reason}` : ""
      return { path: [...claim, "dispatched"], reason: `${agent} through ${dispatcher}${cause}` }
    }
    case "Started":
      return { path: after.state === "dispatched" ? ["in_flight"] : [], reason: "the agent is at work" }
    case "Captured":
      return round?.outcome?.ending === "done"
        ? { path: resuming(after, ["artifact_ready"]), reason: "its work is captured" }
        : STAY
    case "Verified": {
      const { project_gate, needs_human, reason } = event.gate
      // A commit that is assessed again returns to `reviewed` only when the judges have answered.
      if (after.interrupted === "reviewed") return STAY
      const goesOn = project_gate !== "fail" || needs_human
      return { path: resuming(after, goesOn ? ["verified"] : []), reason: `gate ${project_gate}: ${reason}` }
    }
    case "Judged": {
      const [cto, coo] = [verdictOf(round?.reviews.cto ?? null), verdictOf(round?.reviews.coo ?? null)]
      if (cto === "not_run" || coo === "not_run") return STAY
      return { path: resuming(after, ["reviewed"]), reason: `CTO ${cto}, COO ${coo}` }
    }
    case "Accepted": {
      const waived = round?.waived === true
      return {
        path: resuming(after, ["accepted"]),
        reason: waived ? "both judges passed, and a person waived the gate" : "both judges passed",
      }
    }
    case "FellBack":
      return { path: ["retry"], reason: `fallback (${event.reason}): ${event.detail}` }
    case "Paused":
      return { path: ["retry"], reason: event.reason }
    case "AttemptFailed":
      return {
        path: [event.final === true || after.failedAttempts >= RETRY_LIMIT ? "failed" : "retry"],
        reason: event.reason,
      }
    case "Blocked":
      return { path: ["blocked"], reason: event.reason }
    case "Decided":
      return decisionMove(after, event.decision)
    default:
      return STAY
  }
}
