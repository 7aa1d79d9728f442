import type { CrewBlock, Dispatch, FallbackReason, Feedback, Outcome, RuntimeIds } from "../dispatch.ts"
import type { Diagnosis } from "../envelope.ts"
import type { ContextNote, JudgeRole, Review, SensorReading } from "../evidence.ts"
import type { GateResult } from "../gate/result.ts"
import type { EventOf, RouteEvent } from "./events.ts"
import type { State, Transition } from "./states.ts"

export const RETRY_LIMIT = 2

/** One run of an agent, and the evidence about what it delivered. A new round never alters an earlier one. */
export interface Round {
  readonly dispatch: Dispatch
  readonly startedAt: string
  readonly context: ReadonlyArray<ContextNote>
  readonly runtime: RuntimeIds
  readonly outcome: Outcome | null
  readonly artifact: { readonly commit: string | null; readonly report_ref: string | null } | null
  readonly gate: GateResult | null
  readonly sensor: SensorReading | null
  readonly reviews: Readonly<Record<JudgeRole, Review | null>>
  readonly accepted: boolean
  /** A person waived the gate for this round's commit. */
  readonly waived: boolean
}

/** Why a route is not moving. */
export type Hold = EventOf<"Paused"> | EventOf<"AttemptFailed"> | EventOf<"Blocked">

/** The fold of one journal. Nothing here is stored: see `fold`. */
export interface Route {
  readonly events: ReadonlyArray<RouteEvent>
  readonly opened: EventOf<"Opened">
  readonly classified: EventOf<"Classified">
  readonly planned: EventOf<"Planned">
  readonly admitted: EventOf<"Admitted"> | null
  readonly state: State
  readonly interrupted: State | null
  readonly transitions: ReadonlyArray<Transition>
  readonly rounds: ReadonlyArray<Round>
  readonly crew: CrewBlock | null
  readonly fallback: FallbackReason | null
  readonly failedAttempts: number
  /** Repair rounds since the attempt began or a person last asked for a change. */
  readonly repairs: number
  readonly askedForTest: boolean
  /** Where in `events` the budget counts from: a person's `retry` grants it again. */
  readonly budgetFrom: number
  /** The agent has yet to run on `feedback`. */
  readonly due: boolean
  /** The next round starts from the default branch, not from the last one's work. */
  readonly afresh: boolean
  readonly feedback: ReadonlyArray<Feedback>
  readonly hold: Hold | null
  readonly diagnosis: Diagnosis | null
  readonly published: EventOf<"Published"> | null
  readonly pullRequest: EventOf<"Presented">["pull_request"]
  /** The tracker shows the present state. */
  readonly presented: boolean
  /** The latest verdict has reached the scores and the trajectories. */
  readonly learned: boolean
  readonly learningRef: string | null
}

export const currentRound = (route: Route): Round | undefined => route.rounds.at(-1)

export const eventsOf = <Type extends RouteEvent["type"]>(route: Route, type: Type): ReadonlyArray<EventOf<Type>> =>
  route.events.filter((event): event is EventOf<Type> => event.type === type)

/** Why the route is in its present state. */
export const reasonOf = (route: Route): string => route.transitions.at(-1)?.reason ?? ""

/** The attempts that failed, and the present one once it has been accepted or offered to a person. */
export const attemptsUsed = (route: Route): number => {
  const sinceFailure = route.events.slice(route.events.findLastIndex((event) => event.type === "AttemptFailed") + 1)
  const concluded = sinceFailure.some(
    (event) =>
      event.type === "Accepted" || (event.type === "Blocked" && (event.on === "gate" || event.on === "disagreement")),
  )
  return route.failedAttempts + (concluded ? 1 : 0)
}
