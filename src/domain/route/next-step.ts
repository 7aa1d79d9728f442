import { verdictOf } from "../acceptance.ts"
import { issueOverspent } from "../budget.ts"
import type { Config } from "../config/schema.ts"
import type { JudgeRole } from "../evidence.ts"
import type { GateResult } from "../gate/result.ts"
import { pausedUntil } from "../outage.ts"
import { afterGate, afterMissingReport, afterReview, afterUnfinished } from "./conclude.ts"
import type { NewEvent } from "./events.ts"
import { apply } from "./fold.ts"
import { currentRound, type Round, type Route } from "./route.ts"
import { isTerminal } from "./states.ts"

export interface Observation {
  readonly cycle: string
  /** An ISO time. */
  readonly now: string
  readonly config: Pick<Config, "repairs" | "budget" | "agents">
}

export type Step =
  | { readonly do: "dispatch" }
  | { readonly do: "recover" | "verify"; readonly round: Round }
  | {
      readonly do: "review"
      readonly round: Round
      readonly gate: GateResult
      readonly roles: ReadonlyArray<JudgeRole>
    }
  /** The event and the branch land together. */
  | {
      readonly do: "offer"
      readonly round: Round
      readonly commit: string
      readonly event: NewEvent
      readonly draft: boolean
    }
  | { readonly do: "record"; readonly event: NewEvent }
  | { readonly do: "learn" | "present" | "rest" }

/** Whether the step runs an agent, a test or a judge. An offer may: someone may have pushed to the branch. */
export const isWork = (step: Step): boolean => ["dispatch", "recover", "verify", "review", "offer"].includes(step.do)

export const isPaid = (step: Step): boolean => step.do === "dispatch" || step.do === "review"

const isResting = (route: Route, { cycle, now }: Observation): boolean => {
  const { state, due, hold } = route
  if (isTerminal(state) || (state === "accepted" && !due) || hold?.type === "Blocked") return true
  return hold?.cycle === cycle || (pausedUntil(route) ?? "") > now
}

const record = (event: NewEvent): Step => ({ do: "record", event })

const assess = (route: Route, round: Round, { cycle, config }: Observation): Step => {
  const rules = { cycle, repairs: config.repairs }
  const { outcome, artifact, gate, reviews } = round
  if (outcome !== null && outcome.ending !== "done") return record(afterUnfinished(route, round, outcome, rules))
  if (route.classified.deliverable === "report" && artifact?.report_ref === null)
    return record(afterMissingReport(route, rules))
  if (gate === null) return { do: "verify", round }
  const stopped = afterGate(route, round, gate, rules)
  if (stopped !== null) return record(stopped)
  const roles = (["cto", "coo"] as const).filter((role) => verdictOf(reviews[role]) === "not_run")
  if (roles.length > 0) return { do: "review", round, gate, roles }
  const event = afterReview(route, round, gate, rules)
  const commit = artifact?.commit ?? null
  const draft = event.type === "Blocked" && event.on !== "repair"
  return commit !== null && (draft || event.type === "Accepted")
    ? { do: "offer", round, commit, event, draft }
    : record(event)
}

/** What to do next for a route. It reads only the journal, so after a crash it names the step that was cut off. */
export const nextStep = (route: Route, observation: Observation): Step => {
  if (!route.learned) return { do: "learn" }
  if (isResting(route, observation)) return { do: route.presented ? "rest" : "present" }
  const round = currentRound(route)
  if (round !== undefined && round.artifact === null) return { do: "recover", round }
  const step: Step = round === undefined || route.due ? { do: "dispatch" } : assess(route, round, observation)
  const overspent = isPaid(step) ? issueOverspent(route, observation.config.budget) : null
  if (overspent === null) return step
  return record({
    type: "Blocked",
    on: "budget",
    reason: overspent,
    diagnosis: { failure_edge: "environment", failure_mode: "incomplete", next_action: "human_decision" },
  })
}

/** The first step that is more than bookkeeping, such as is left over after a crash. */
export const stepAhead = (route: Route, observation: Observation): Step => {
  const step = nextStep({ ...route, learned: true }, observation)
  if (step.do !== "record") return step
  const next = apply(route, { ...step.event, at: observation.now })
  return hasMoved(route, next) ? stepAhead(next, observation) : step
}

/** Whether an event took effect. One that did not would be asked for again and again. */
export const hasMoved = (before: Route, after: Route): boolean =>
  after.transitions !== before.transitions || after.due !== before.due
