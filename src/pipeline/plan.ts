import * as Effect from "effect/Effect"
import { needsWork, NO_ROOM } from "../domain/agenda.ts"
import { dayOverspent, leftOfDay } from "../domain/budget.ts"
import type { Deliverable } from "../domain/dispatch.ts"
import type { Classification, DispatcherName } from "../domain/envelope.ts"
import type { RefusedIssue } from "../domain/issue.ts"
import { dispatchersFor } from "../domain/route/fallback.ts"
import { openRoute } from "../domain/route/fold.ts"
import { stepAhead, type Step } from "../domain/route/next-step.ts"
import { type Candidate, type Worker, workersFor } from "../domain/workers.ts"
import { Dispatchers } from "../services/dispatcher.ts"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { Journal } from "../services/journal.ts"
import { Learning } from "../services/learning.ts"
import { Project } from "../services/project.ts"
import { Repository } from "../services/repository.ts"
import type { CycleOptions } from "./cycle.ts"
import { observe } from "./route/drive.ts"
import { openingFor } from "./route/record.ts"
import { survey, type SurveyServices } from "./survey.ts"

export interface PlannedIssue extends Classification {
  readonly issue: string
  readonly title: string
  /** `settle` runs no agent, test or judge: it acts on a merge or a person's decision. */
  readonly next: Step["do"] | "settle"
  readonly deliverable: Deliverable
  /** Null where no agent runs, or none is installed on this machine. */
  readonly agent: string | null
  readonly dispatcher: DispatcherName | null
}

export interface Plan {
  readonly issues: ReadonlyArray<PlannedIssue>
  readonly matrix: { readonly include: ReadonlyArray<Worker> }
  readonly refused: ReadonlyArray<RefusedIssue>
  readonly waiting: ReadonlyArray<RefusedIssue>
}

/** What `runCycle` would take now, and each worker's share. It changes nothing. */
export const planCycle = (
  options: Pick<CycleOptions, "issues" | "max"> = {},
): Effect.Effect<Plan, BadInput | Unavailable, SurveyServices | Dispatchers | Learning | Project> =>
  Effect.gen(function* () {
    const { config } = yield* Project
    const [learning, chain] = [yield* Learning, yield* (yield* Dispatchers).chain]
    yield* (yield* Repository).refresh
    yield* (yield* Journal).refresh
    const observation = yield* observe("")
    const agenda = yield* survey(observation, options.issues)
    const spent = [...(yield* (yield* Journal).index), yield* learning.spending]
    const stopped = agenda.outages.stopped ?? dayOverspent(spent, observation.now, config.budget)
    const left = {
      crews: config.crew.enabled ? config.crew.max_per_cycle : 0,
      issues: options.max ?? Infinity,
      room: agenda.room,
    }
    const waiting = [...agenda.waiting]
    const taken: Array<Candidate & { readonly planned: PlannedIssue }> = []
    for (const task of agenda.tasks) {
      const working = needsWork(task, observation)
      const route = task.route ?? (task.issue && openRoute(yield* openingFor(task.issue, undefined)))
      if (route === undefined || (working && left.issues <= 0)) continue
      const held = working ? (stopped ?? (task.route === undefined && left.room-- <= 0 ? NO_ROOM : null)) : null
      if (held !== null) {
        waiting.push({ id: task.id, reason: held })
        continue
      }
      left.issues -= Number(working)
      const step = stepAhead(route, observation).do
      const next = !working ? "settle" : step === "rest" ? "dispatch" : step
      const crews = Number(next === "dispatch" && route.afresh && left.crews-- > 0)
      const admission =
        next === "dispatch" && route.afresh
          ? yield* Effect.orElseSucceed(learning.admit(route), () => null)
          : route.admitted
      const { classification, deliverable } = route.classified
      const dispatcher = next === "dispatch" ? (dispatchersFor(route, chain, crews > 0)[0] ?? null) : null
      taken.push({
        issue: task.id,
        crews,
        working,
        planned: {
          issue: task.id,
          title: route.opened.title,
          next,
          ...classification,
          deliverable,
          agent: admission?.agent ?? null,
          dispatcher,
        },
      })
    }
    const include = workersFor(taken, leftOfDay(spent, observation.now, config.budget), config.budget)
    return { issues: taken.map(({ planned }) => planned), matrix: { include }, refused: agenda.refused, waiting }
  })
