import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { NO_ROOM, type Task } from "../domain/agenda.ts"
import { type Amount, dayOverspent, overspent } from "../domain/budget.ts"
import type { Usage } from "../domain/evidence.ts"
import type { RefusedIssue } from "../domain/issue.ts"
import { afterRoute, backOffMs, type Outages } from "../domain/outage.ts"
import type { Route } from "../domain/route/route.ts"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { Journal } from "../services/journal.ts"
import { Learning } from "../services/learning.ts"
import { Project } from "../services/project.ts"
import { nowIso } from "./now.ts"
import type { Survey } from "./survey.ts"

const FIRST_BACK_OFF_MS = 1000

export interface Limits {
  /** Work on at most this many issues. */
  readonly max?: number | undefined
  /** Start no issue after this time, in milliseconds since the epoch. */
  readonly until?: number | undefined
  /** This worker's share of the crews and of the day's budget, from `planCycle`. */
  readonly crews?: number | undefined
  readonly budget?: Partial<Amount> | undefined
}

/** What the routes of one cycle share: its limits, and how much of each is left. */
export interface Shift {
  readonly cycle: string
  /** Whether work may start on the task, after backing off from any outage. */
  readonly admits: (task: Task) => Effect.Effect<boolean, BadInput | Unavailable>
  /** The task is ours, and counts against the limits. */
  readonly count: (task: Task) => void
  /** Under a limit, tasks are admitted and claimed one at a time: one that another runner holds must not use a place. */
  readonly inTurn: <A, E, R>(begin: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
  /** Takes one of the cycle's crews, if one is left. */
  readonly takeCrew: Effect.Effect<boolean>
  readonly spend: (usage: Usage) => void
  /** Says which budget is used up, if one is. The cycle then takes no more work. */
  readonly overspent: Effect.Effect<string | null, BadInput | Unavailable>
  readonly rested: (route: Route) => void
  readonly stop: (reason: string, retryAt?: string) => void
  readonly putOff: (issue: RefusedIssue) => void
  readonly tally: () => Pick<Outages, "stopped" | "retryAt"> & {
    readonly worked: number
    readonly waiting: ReadonlyArray<RefusedIssue>
  }
}

export const startShift = (
  cycle: string,
  limits: Limits,
  { room, outages: known }: Pick<Survey, "room" | "outages">,
): Effect.Effect<Shift, never, Journal | Learning | Project> =>
  Effect.gen(function* () {
    const { config } = yield* Project
    const journal = yield* Journal
    const share = { usd: limits.budget?.usd ?? Infinity, ms: limits.budget?.ms ?? Infinity }
    const used = { issues: 0, newIssues: 0, crews: 0, usd: 0, ms: 0 }
    const waiting: Array<RefusedIssue> = []
    let outages = known
    const turn = yield* Effect.makeSemaphore(1)

    const stop: Shift["stop"] = (reason, retryAt) => {
      if (outages.stopped === null) outages = { ...outages, stopped: reason, retryAt: retryAt ?? null }
    }
    const spenders = Effect.zipWith(journal.index, (yield* Learning).spending, (index, exams) => [...index, exams])
    const outOfBudget = Effect.zipWith(spenders, nowIso, (spent, now) => {
      const reason =
        dayOverspent(spent, now, config.budget) ?? overspent("this worker's share of the budget", used, share)
      if (reason !== null) stop(reason)
      return reason
    })
    const isFull = (): boolean => outages.stopped !== null || used.issues >= (limits.max ?? Infinity)

    return {
      cycle,
      admits: (task) =>
        Effect.gen(function* () {
          if (isFull()) return false
          if (outages.inARow > 0) yield* Effect.sleep(backOffMs(FIRST_BACK_OFF_MS, outages.inARow))
          yield* outOfBudget
          if ((yield* Clock.currentTimeMillis) >= (limits.until ?? Infinity) || isFull()) return false
          const fits = task.route !== undefined || used.newIssues < room
          if (!fits) waiting.push({ id: task.id, reason: NO_ROOM })
          return fits
        }),
      count: ({ route }) => {
        used.issues++
        if (route === undefined) used.newIssues++
      },
      inTurn: Number.isFinite(Math.min(limits.max ?? Infinity, room)) ? turn.withPermits(1) : (begin) => begin,
      takeCrew: Effect.sync(() => used.crews++ < (limits.crews ?? config.crew.max_per_cycle)),
      spend: ({ usd, ms }) => {
        used.usd += usd ?? 0
        used.ms += ms
      },
      overspent: outOfBudget,
      rested: (route) => void (outages = afterRoute(outages, route, cycle)),
      stop,
      putOff: (issue) => void waiting.push(issue),
      tally: () => ({ worked: used.issues, waiting, stopped: outages.stopped, retryAt: outages.retryAt }),
    }
  })
