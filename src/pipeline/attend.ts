import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type * as Scope from "effect/Scope"
import { needsAttention, needsWork, type Task } from "../domain/agenda.ts"
import type { Route } from "../domain/route/route.ts"
import { type BadInput, describeCause, type Unavailable } from "../services/errors.ts"
import { Journal } from "../services/journal.ts"
import { type Claim, type ClaimHeld, Lease, type LeaseLost } from "../services/lease.ts"
import { Progress } from "../services/progress.ts"
import { Tracker } from "../services/tracker.ts"
import { drive, observe, type RouteServices, work } from "./route/drive.ts"
import { settle } from "./route/settle.ts"
import { update } from "./route/update.ts"
import type { Shift } from "./shift.ts"

export type AttendServices = RouteServices | Lease | Tracker

interface Begun {
  readonly claim: Claim
  readonly route: Route
  /** Whether agents, tests and judges may run. Otherwise the route is only settled. */
  readonly working: boolean
}

/** Claims the task and brings its route up to date. Undefined if it needs nothing, or does not fit in this cycle. */
const begin = (
  shift: Shift,
  task: Task,
): Effect.Effect<Begun | undefined, BadInput | ClaimHeld | LeaseLost | Unavailable, AttendServices | Scope.Scope> =>
  Effect.gen(function* () {
    const afresh = Effect.map((yield* Journal).latest(task.id), (route) => ({ ...task, route }))
    const observation = yield* observe(shift.cycle)
    // Another runner may have finished it since the survey, which is cheaper to read than to claim.
    const seen = yield* afresh
    if (!needsAttention(seen, observation)) return undefined
    const wanted = needsWork(seen, observation)
    const admitted = wanted && (yield* shift.admits(seen))
    if (wanted && !admitted && task.decisions.length === 0) return undefined
    const claim = yield* (yield* Lease).claim(task.id)
    const claimed = yield* afresh
    const route = needsAttention(claimed, observation) ? yield* update(claim, claimed.route, task) : undefined
    if (route === undefined) return undefined
    const working = admitted && needsWork(claimed, observation)
    if (working) shift.count(claimed)
    return { claim, route, working }
  })

const putOff = (shift: Shift, { id }: Task, reason: string): Effect.Effect<undefined> =>
  Effect.sync(() => shift.putOff({ id, reason })).pipe(Effect.as(undefined))

/** Takes one task as far as it goes in this cycle. Undefined if nothing came of it here. Trouble stays with the task. */
export const attend = (shift: Shift, task: Task): Effect.Effect<Route | undefined, BadInput, AttendServices> =>
  Effect.gen(function* () {
    const begun = yield* shift.inTurn(begin(shift, task))
    if (begun === undefined) return undefined
    const { claim, working } = begun
    const { withDiscussion = Effect.succeed } = yield* Tracker
    const issue = working && task.issue !== undefined ? yield* withDiscussion(task.issue) : undefined
    const take = issue === undefined ? settle(claim) : work({ shift, claim, issue })
    // An interrupted race does not wait for its sides. The scope does, so work is saved while the claim still holds.
    const driving = yield* Effect.forkScoped(drive(claim, begun.route, shift.cycle, take))
    const route = yield* Effect.raceFirst(Fiber.join(driving), claim.lost)
    if (working) shift.rested(route)
    yield* (yield* Progress).emit({ type: "RouteRested", route })
    return route
  }).pipe(
    Effect.scoped,
    Effect.catchTags({
      ClaimHeld: () => putOff(shift, task, "another runner is working on it"),
      LeaseLost: (lost) => Effect.as(Effect.logWarning(lost.message), undefined),
      Unavailable: ({ message, retryAt }) => Effect.sync(() => shift.stop(message, retryAt)).pipe(Effect.as(undefined)),
    }),
    Effect.catchAllDefect((defect) =>
      putOff(shift, task, `an internal error, which is worth reporting: ${describeCause(defect)}`),
    ),
    Effect.withSpan("route", { attributes: { "school.issue": task.id } }),
  )
