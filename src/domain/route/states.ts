import * as S from "effect/Schema"

export const State = S.Literal(
  "created",
  "classified",
  "planned",
  "ready",
  "claimed",
  "dispatched",
  "in_flight",
  "artifact_ready",
  "verified",
  "reviewed",
  "accepted",
  "closed",
  "blocked",
  "retry",
  "failed",
)
export type State = typeof State.Type

export interface Transition {
  readonly from: State
  readonly to: State
  readonly at: string
  readonly reason: string
}

const ONWARD: Record<State, ReadonlyArray<State>> = {
  created: ["classified"],
  classified: ["planned"],
  planned: ["ready"],
  ready: ["claimed"],
  claimed: ["dispatched"],
  dispatched: ["in_flight", "artifact_ready"],
  in_flight: ["artifact_ready"],
  artifact_ready: ["verified", "dispatched"],
  verified: ["reviewed", "dispatched"],
  reviewed: ["accepted", "dispatched"],
  accepted: ["closed", "dispatched"],
  // A person may merge a draft that was never accepted.
  blocked: ["ready", "closed"],
  retry: ["ready"],
  closed: [],
  failed: [],
}

export const isTerminal = (state: State): boolean => state === "closed" || state === "failed"

export const isWaiting = (state: State): boolean => state === "blocked" || state === "retry"

/** `interrupted` is the state that a waiting route was in before it began to wait. */
export const canMove = (from: State, to: State, interrupted: State | null): boolean =>
  !isTerminal(from) &&
  (ONWARD[from].includes(to) || isWaiting(to) || to === "failed" || (isWaiting(from) && to === interrupted))
