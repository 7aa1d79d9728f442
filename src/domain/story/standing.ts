import type { Decision } from "../route/events.ts"
import { currentRound, eventsOf, reasonOf, type Route } from "../route/route.ts"
import type { Tone } from "./words.ts"

/** In the order that a person should look at them. */
export const LANES = ["needs_you", "ready", "failed", "working", "closed"] as const
export type Lane = (typeof LANES)[number]

export const LANE_TITLES: Record<Lane, string> = {
  needs_you: "Needs you",
  ready: "Ready to merge",
  failed: "Failed",
  working: "In progress",
  closed: "Closed",
}

export const LANE_TONES: Record<Lane, Tone> = {
  needs_you: "attention",
  ready: "good",
  failed: "bad",
  working: "active",
  closed: "quiet",
}

/** Where a route stands, for a person. */
export interface Standing {
  readonly lane: Lane
  /** Two or three words. */
  readonly label: string
  readonly why: string
}

const BLOCKED_LABELS = {
  question: "Has a question",
  gate: "Needs your review",
  disagreement: "Judges disagree",
  budget: "Over budget",
  repair: "Repair failed",
} as const

/** It waits on a gate that was skipped or could not run. */
export const isUnverified = (route: Route): boolean =>
  route.hold?.type === "Blocked" && route.hold.on === "gate" && currentRound(route)?.gate?.project_gate !== "fail"

const blocked = (route: Route): Standing => {
  const on = route.hold?.type === "Blocked" ? route.hold.on : null
  const round = currentRound(route)
  if (on === null) return { lane: "working", label: "Approved", why: "the next cycle goes on from here" }
  const question = on === "question" ? round?.outcome?.note : undefined
  return {
    lane: "needs_you",
    label: isUnverified(route) ? "Unverified" : BLOCKED_LABELS[on],
    why: question || reasonOf(route),
  }
}

const waiting = (route: Route): Standing => {
  const why = reasonOf(route)
  if (route.hold?.type !== "Paused") return { lane: "working", label: "Will retry", why }
  // No later cycle can mend a login.
  if (route.hold.diagnosis.failure_mode === "auth") return { lane: "needs_you", label: "Needs a login", why }
  const { retry_at } = route.hold
  return { lane: "working", label: "Paused", why: retry_at === null ? why : `${why} (until ${retry_at})` }
}

/** The decision that moved the route to its present state, if one did. */
const movedBy = (route: Route): Decision["kind"] | undefined =>
  eventsOf(route, "Decided").findLast(({ at }) => at === route.transitions.at(-1)?.at)?.decision.kind

export const wasCancelled = (route: Route): boolean => route.state === "failed" && movedBy(route) === "cancel"

const ended = (route: Route, superseded: boolean): Standing => {
  const why = reasonOf(route)
  if (wasCancelled(route)) return { lane: "closed", label: "Cancelled", why }
  if (superseded) return { lane: "closed", label: "Failed, then retried", why }
  return { lane: "failed", label: movedBy(route) === "reject" ? "Rejected" : "Failed", why }
}

const activityOf = (route: Route): string => {
  const round = currentRound(route)
  if (round === undefined || route.due) return "Starting"
  if (round.outcome === null) return route.repairs > 0 ? "Repairing" : "Agent at work"
  if (round.gate === null) return "At the gate"
  return route.state === "verified" ? "With the judges" : "Deciding"
}

const whoWorks = ({ transitions }: Route): string => transitions.findLast(({ to }) => to === "dispatched")?.reason ?? ""

const groundsOf = (route: Route): string => {
  const round = currentRound(route)
  if (round?.gate?.project_gate !== "pass" || round.waived) return reasonOf(route)
  return `the gate and both judges passed${route.rounds.length > 1 ? `, in round ${route.rounds.length}` : ""}`
}

/** The branch holds the very commit that was accepted. */
const isOffered = (route: Route): boolean =>
  route.published?.draft === false && route.published.commit === currentRound(route)?.artifact?.commit

/** `superseded`: the issue has a newer route. */
export const standingOf = (route: Route, superseded = false): Standing => {
  const why = reasonOf(route)
  const isReport = route.classified.deliverable === "report"
  switch (route.state) {
    case "blocked":
      return blocked(route)
    case "retry":
      return waiting(route)
    case "failed":
      return ended(route, superseded)
    case "closed":
      return { lane: "closed", label: isReport ? "Report approved" : "Merged", why }
    case "accepted":
      if (route.due)
        return { lane: "working", label: "Repairing", why: eventsOf(route, "RepairAsked").at(-1)?.reason ?? why }
      if (isReport) return { lane: "needs_you", label: "Report to read", why }
      return isOffered(route)
        ? { lane: "ready", label: "Accepted", why: groundsOf(route) }
        : { lane: "working", label: "Publishing", why }
    default:
      return { lane: "working", label: activityOf(route), why: route.state === "in_flight" ? whoWorks(route) : why }
  }
}

export const updatedAt = (route: Route): string => route.events.at(-1)?.at ?? route.opened.at
