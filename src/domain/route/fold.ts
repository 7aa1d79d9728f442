import { isAcceptable } from "../acceptance.ts"
import type { CrewBlock, Ending } from "../dispatch.ts"
import type { Decision, EventOf, RouteEvent } from "./events.ts"
import { moveOf } from "./moves.ts"
import { refusalOf } from "./refusal.ts"
import { currentRound, type Round, type Route } from "./route.ts"
import { canMove, isTerminal, isWaiting } from "./states.ts"

/** A journal begins with these three, written together. */
export type Opening = readonly [EventOf<"Opened">, EventOf<"Classified">, EventOf<"Planned">]

export const openRoute = ([opened, classified, planned]: Opening): Route => ({
  events: [opened, classified, planned],
  opened,
  classified,
  planned,
  admitted: null,
  state: "planned",
  interrupted: null,
  transitions: [
    { from: "created", to: "classified", at: classified.at, reason: classified.classification.route_reason },
    {
      from: "classified",
      to: "planned",
      at: planned.at,
      reason: `workflow ${classified.classification.primary_workflow}`,
    },
  ],
  rounds: [],
  crew: null,
  fallback: null,
  failedAttempts: 0,
  repairs: 0,
  askedForTest: false,
  budgetFrom: 0,
  due: true,
  afresh: true,
  feedback: [],
  hold: null,
  diagnosis: null,
  published: null,
  pullRequest: null,
  presented: true,
  learned: true,
  learningRef: null,
})

export const CREW_STATUS: Record<Ending, CrewBlock["status"]> = {
  done: "done",
  failed: "failed",
  timeout: "timeout",
  question: "blocked",
  blocked: "blocked",
  spawn_failure: "spawn_failed",
  outage: "failed",
  interrupted: "failed",
}

const UNASSESSED = {
  gate: null,
  sensor: null,
  reviews: { cto: null, coo: null },
  accepted: false,
  waived: false,
} as const

/** A person's requests stand for the whole route; other feedback only until the agent has answered it. */
const requestsOf = ({ feedback }: Route): Route["feedback"] => feedback.filter(({ from }) => from === "person")

/** What an event changes, or null if it does not fit the route and so changes nothing. */
type Change = Partial<Route> | null

/** Evidence attaches only to the current round, and never replaces what that round already holds. */
const roundChange = (route: Route, event: Extract<RouteEvent, { work: string }>): Change => {
  const round = currentRound(route)
  if (round?.dispatch.id !== event.work) return null
  const set = (fits: boolean, fields: Partial<Round>, rest: Partial<Route> = {}): Change =>
    fits ? { rounds: [...route.rounds.slice(0, -1), { ...round, ...fields }], ...rest } : null
  switch (event.type) {
    case "Started":
      return set(round.outcome === null, { runtime: { ...round.runtime, ...event.runtime } })
    case "Returned": {
      const { outcome } = event
      const crew =
        route.crew?.crew_id === round.dispatch.crew_id
          ? { ...route.crew, status: CREW_STATUS[outcome.ending], teardown_ok: outcome.teardown_ok ?? false }
          : route.crew
      return set(round.outcome === null, { outcome, runtime: { ...round.runtime, ...outcome.runtime } }, { crew })
    }
    case "Captured": {
      const artifact = { commit: event.commit, report_ref: event.report_ref }
      return set(round.outcome !== null && round.artifact === null, { artifact }, { hold: null })
    }
    case "Verified":
      return set(
        round.outcome?.ending === "done" && round.artifact !== null && round.gate === null,
        { gate: event.gate },
        { hold: null, feedback: requestsOf(route) },
      )
    case "Sensed":
      return set(round.artifact !== null && round.sensor === null, { sensor: event.reading })
    case "Judged": {
      const unanswered = (round.reviews[event.role]?.verdict ?? "not_run") === "not_run"
      return set(
        round.gate !== null && unanswered,
        { reviews: { ...round.reviews, [event.role]: event.review } },
        { hold: null },
      )
    }
    case "Accepted":
      return set(isAcceptable(round) && !route.due, { accepted: true }, { hold: null, diagnosis: null, learned: false })
  }
}

const decisionChange = (route: Route, decision: Decision): Change => {
  if (refusalOf(route, decision) !== null) return null
  const { kind, text } = decision
  const round = currentRound(route)
  switch (kind) {
    case "approve":
      if (round === undefined || route.state === "accepted") return { learned: false }
      return { rounds: [...route.rounds.slice(0, -1), { ...round, waived: true }], hold: null }
    case "fix":
      return { due: true, repairs: 0, hold: null, feedback: [...route.feedback, { from: "person", text }] }
    case "retry": {
      const on = route.hold?.type === "Blocked" ? route.hold.on : null
      const granted = { hold: null, budgetFrom: route.events.length }
      // The person has mended the gate's settings, so the same commit is assessed again.
      if (on === "gate" && round !== undefined)
        return { ...granted, rounds: [...route.rounds, { ...round, ...UNASSESSED }] }
      // A route that only ran out of budget, or waits out an outage, goes on from where it stopped.
      return on === null || on === "budget" ? granted : { ...granted, due: true, repairs: 0 }
    }
    case "merged":
      return { due: false, hold: null, diagnosis: null, learned: false }
    case "reject":
      return {
        due: false,
        hold: null,
        learned: false,
        diagnosis: { failure_edge: "model", failure_mode: "quality", next_action: "no_op" },
      }
    case "cancel":
      return { due: false, hold: null, diagnosis: { failure_edge: "none", failure_mode: "none", next_action: "no_op" } }
  }
}

const changeOf = (route: Route, event: RouteEvent): Change => {
  if ("work" in event) return roundChange(route, event)
  switch (event.type) {
    case "Opened":
    case "Classified":
    case "Planned":
      return null
    case "Admitted":
      return { admitted: event }
    case "Dispatched": {
      if (!route.due || route.admitted === null) return null
      const { dispatch, context, at } = event
      const round: Round = {
        dispatch,
        startedAt: at,
        context,
        runtime: {},
        outcome: null,
        artifact: null,
        ...UNASSESSED,
      }
      // The crew block stays through a fallback, so that it never hides why the crew failed.
      const crew: CrewBlock | null =
        dispatch.crew_id === null
          ? route.crew
          : { crew_id: dispatch.crew_id, status: "running", fallback_reason: null, teardown_ok: false }
      return { rounds: [...route.rounds, round], crew, due: false, afresh: false, hold: null, diagnosis: null }
    }
    case "RepairAsked":
      return {
        due: true,
        hold: null,
        repairs: event.cause === "conflict" ? 0 : route.repairs + 1,
        askedForTest: route.askedForTest || event.cause === "unproven",
        feedback: [...requestsOf(route), ...event.feedback],
      }
    case "FellBack": {
      const crew = route.crew && { ...route.crew, fallback_reason: route.crew.fallback_reason ?? event.reason }
      return { due: true, hold: null, crew, fallback: crew?.fallback_reason ?? event.reason }
    }
    case "Paused":
      return { hold: event, diagnosis: event.diagnosis, due: route.due || event.redo }
    case "AttemptFailed":
      return {
        hold: event,
        diagnosis: event.diagnosis,
        failedAttempts: route.failedAttempts + 1,
        repairs: 0,
        askedForTest: false,
        due: true,
        afresh: true,
        learned: false,
        feedback: [...requestsOf(route), ...event.feedback],
      }
    case "Blocked":
      return { hold: event, diagnosis: event.diagnosis }
    case "Decided":
      return decisionChange(route, event.decision)
    case "Published":
      return { published: event, presented: false }
    case "Presented":
      return { presented: true, pullRequest: event.pull_request ?? route.pullRequest }
    case "Learned":
      return { learned: true, learningRef: event.learning_ref ?? route.learningRef }
  }
}

/** A route that is being folded. It is changed in place, and never shared until the fold ends. */
type Draft = { -readonly [Key in keyof Route]: Route[Key] } & { events: Array<RouteEvent> }

const draftOf = (route: Route): Draft => ({ ...route, events: [...route.events] })

/** False, with nothing changed, if the event's path is not a legal one. */
const walk = (draft: Draft, event: RouteEvent): boolean => {
  const { path, reason } = moveOf(draft, event)
  let { state, interrupted, transitions } = draft
  for (const to of path) {
    if (!canMove(state, to, interrupted)) return false
    transitions = [...transitions, { from: state, to, at: event.at, reason }]
    interrupted = !isWaiting(to) ? null : isWaiting(state) ? interrupted : state
    state = to
  }
  if (path.length > 0) Object.assign(draft, { state, interrupted, transitions, presented: false })
  return true
}

/** Trades the change's values for the draft's, so a second call undoes the first. It is cheaper than a copy. */
const trade = (draft: Record<string, unknown>, change: Record<string, unknown>): void => {
  for (const key in change) {
    const old = draft[key]
    draft[key] = change[key]
    change[key] = old
  }
}

const advance = (draft: Draft, event: RouteEvent): Draft => {
  const allowed = !isTerminal(draft.state) || event.type === "Presented" || event.type === "Learned"
  const change = allowed ? changeOf(draft, event) : null
  draft.events.push(event)
  if (change !== null) {
    trade(draft, change)
    if (walk(draft, event)) return draft
    trade(draft, change)
  }
  // The person is told why their decision was refused.
  if (event.type === "Decided") draft.presented = false
  return draft
}

/** The route after one more event. An event that does not fit stays in the history and changes nothing else. */
export const apply = (route: Route, event: RouteEvent): Route => advance(draftOf(route), event)

/** A route from its journal, or undefined if the journal does not begin with an opening. */
export const fold = (events: ReadonlyArray<RouteEvent>): Route | undefined => {
  const [opened, classified, planned, ...rest] = events
  if (opened?.type !== "Opened" || classified?.type !== "Classified" || planned?.type !== "Planned") return undefined
  return rest.reduce(advance, draftOf(openRoute([opened, classified, planned])))
}
