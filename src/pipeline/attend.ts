import * as Effect from "effect/Effect"
import { needsAttention, needsWork, type Task } from "../domain/agenda.ts"
import type { Route } from "../domain/route/route.ts"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { Journal } from "../services/journal.ts"
import { type ClaimHeld, Lease, type LeaseLost } from "../services/lease.ts"
import { Progress } from "../services/progress.ts"
import { Tracker } from "../services/tracker.ts"
import { drive, observe, type RouteServices, work } from "./route/drive.ts"
import { settle } from "./route/settle.ts"
import { update } from "./route/update.ts"
import type { Shift } from "./shift.ts"

export type AttendServices = RouteServices | Lease | Tracker

const underClaim = (
  shift: Shift,
  task: Task,
  working: boolean,
): Effect.Effect<Route | undefined, BadInput | ClaimHeld | LeaseLost | Unavailable, AttendServices> =>
  Effect.gen(function* () {
    const claim = yield* (yield* Lease).claim(task.id)
    const before = yield* (yield* Journal).latest(task.id)
    const start = yield* update(claim, before, task)
    if (start === undefined) return undefined
    const { withDiscussion = Effect.succeed } = yield* Tracker
    const issue = working && task.issue !== undefined ? yield* withDiscussion(task.issue) : undefined
    const take = issue === undefined ? settle(claim) : work({ shift, claim, issue })
    const route = yield* Effect.raceFirst(drive(claim, start, shift.cycle, take), claim.lost)
    return route === before ? undefined : route
  }).pipe(Effect.scoped)

/** Takes one task as far as it goes in this cycle. Undefined if nothing came of it here. Trouble stays with the task. */
export const attend = (shift: Shift, task: Task): Effect.Effect<Route | undefined, BadInput, AttendServices> =>
  Effect.gen(function* () {
    // Another runner may have finished it since the survey, which is cheaper to read than to claim.
    const current = { ...task, route: yield* (yield* Journal).latest(task.id) }
    const observation = yield* observe(shift.cycle)
    if (!needsAttention(current, observation)) return undefined
    const wanted = needsWork(current, observation)
    const working = wanted && (yield* shift.admit(task))
    if (wanted && !working && task.decisions.length === 0) return undefined
    const route = yield* Effect.catchTags(underClaim(shift, task, working), {
      ClaimHeld: () => Effect.sync(() => void shift.putOff({ id: task.id, reason: "another runner is working on it" })),
      LeaseLost: (lost) => Effect.as(Effect.logWarning(lost.message), undefined),
    })
    if (working && route === undefined) shift.giveBack(task)
    if (route === undefined) return undefined
    if (working) shift.rested(route)
    yield* (yield* Progress).emit({ type: "RouteRested", route })
    return route
  }).pipe(
    Effect.catchTag("Unavailable", ({ message, retryAt }) => Effect.sync(() => void shift.stop(message, retryAt))),
    Effect.withSpan("route", { attributes: { "school.issue": task.id } }),
  )
