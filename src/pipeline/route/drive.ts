import * as Effect from "effect/Effect"
import { pause } from "../../domain/route/conclude.ts"
import { hasMoved, isPaid, nextStep, type Observation, type Step } from "../../domain/route/next-step.ts"
import type { Round, Route } from "../../domain/route/route.ts"
import { usageIn } from "../../domain/route/spend.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import type { Judges } from "../../services/judges.ts"
import type { Claim, LeaseLost } from "../../services/lease.ts"
import type { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import type { Sensor } from "../../services/sensor.ts"
import { nowIso } from "../now.ts"
import { reportOf, reviewRound, verifyRound } from "./assess.ts"
import { dispatchRound, type DispatchServices, recoverRound } from "./dispatch.ts"
import type { Job } from "./job.ts"
import { record } from "./record.ts"
import { settle, type SettleServices } from "./settle.ts"

export type RouteServices = DispatchServices | SettleServices | Judges | Sensor
type Advanced<R> = Effect.Effect<Route | null, BadInput | LeaseLost | Unavailable, R>

export const observe = (cycle: string): Effect.Effect<Observation, never, Project> =>
  Effect.zipWith(Project, nowIso, ({ config }, now) => ({ cycle, now, config }))

/** Takes steps until `take` answers null. An outage pauses the route; one that is only being shown stays as it is. */
export const drive = <R>(
  claim: Claim,
  start: Route,
  cycle: string,
  take: (route: Route, step: Step) => Advanced<R>,
): Effect.Effect<Route, BadInput | LeaseLost | Unavailable, R | SettleServices | Project> =>
  Effect.gen(function* () {
    let route = start
    for (;;) {
      const step = nextStep(route, yield* observe(cycle))
      const next = yield* Effect.catchTag(take(route, step), "Unavailable", (outage) =>
        step.do === "present" || step.do === "learn"
          ? Effect.as(Effect.logWarning(`${claim.issue}: ${outage.message}`), null)
          : record(claim, route.opened.bead, [
              pause(cycle, outage.message, { edge: "environment", retryAt: outage.retryAt }),
            ]),
      )
      if (next === null) return route
      if ("event" in step && !hasMoved(route, next)) {
        return yield* Effect.dieMessage(`${step.event.type} does not fit the ${route.state} route of ${claim.issue}`)
      }
      route = next
    }
  })

/** Work that another runner finished but never shared, or whose report stayed on that runner. */
const isElsewhere = (
  route: Route,
  round: Round,
  cycle: string,
): Effect.Effect<boolean, Unavailable, Repository | LocalStore> =>
  Effect.gen(function* () {
    if (round.artifact === null || round.dispatch.cycle === cycle) return false
    if (route.classified.deliverable === "report") return (yield* reportOf(round)) === null
    const { commit } = round.artifact
    return commit !== null && (yield* (yield* Repository).resolve(commit)) === null
  })

const takeStep = (job: Job, route: Route, step: Step): Advanced<RouteServices> => {
  switch (step.do) {
    case "dispatch":
      return dispatchRound(job, route)
    case "recover":
      return recoverRound(job, route, step.round)
    case "verify":
      return verifyRound(job, route, step.round)
    case "review":
      return reviewRound(job, route, step.round, step.gate, step.roles)
    default:
      return settle(job.claim)(route, step)
  }
}

/** Takes any step, within the cycle's budget. */
export const work =
  (job: Job) =>
  (route: Route, step: Step): Advanced<RouteServices> =>
    Effect.gen(function* () {
      const { claim, shift } = job
      if ("round" in step && (yield* isElsewhere(route, step.round, shift.cycle))) {
        const reason = "its work stayed on another runner, so the agent runs again"
        return yield* record(claim, route.opened.bead, [
          pause(step.round.dispatch.cycle, reason, { edge: "runtime", mode: "missing_artifact", redo: true }),
        ])
      }
      const reason = isPaid(step) ? yield* shift.overspent : null
      if (reason !== null)
        return yield* record(claim, route.opened.bead, [
          pause(shift.cycle, reason, { edge: "environment", mode: "incomplete" }),
        ])
      const next = yield* takeStep(job, route, step)
      shift.spend(usageIn(next?.events.slice(route.events.length) ?? []))
      return next
    })
