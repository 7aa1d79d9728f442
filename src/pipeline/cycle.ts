import * as Effect from "effect/Effect"
import { needsWork } from "../domain/agenda.ts"
import type { RefusedIssue } from "../domain/issue.ts"
import { cycleIdOf } from "../domain/names.ts"
import type { Route } from "../domain/route/route.ts"
import { Dispatchers } from "../services/dispatcher.ts"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { Journal } from "../services/journal.ts"
import { Learning } from "../services/learning.ts"
import { Notifier } from "../services/notifier.ts"
import { Progress } from "../services/progress.ts"
import { Project } from "../services/project.ts"
import { Repository } from "../services/repository.ts"
import { attend, type AttendServices } from "./attend.ts"
import { nowIso, randomSuffix } from "./now.ts"
import { orWarn } from "./or-warn.ts"
import { observe } from "./route/drive.ts"
import { type Limits, startShift } from "./shift.ts"
import { survey, type SurveyServices } from "./survey.ts"

export type CycleServices = AttendServices | SurveyServices

export interface CycleOptions extends Limits {
  /** Only these issues. */
  readonly issues?: ReadonlyArray<string> | undefined
}

export interface CycleResult {
  readonly cycle: string
  /** Those that it moved, as it left them. */
  readonly routes: ReadonlyArray<Route>
  /** How many issues an agent, a test or a judge ran for. */
  readonly worked: number
  readonly refused: ReadonlyArray<RefusedIssue>
  readonly waiting: ReadonlyArray<RefusedIssue>
  /** Why it took no more work, and when that may pass. */
  readonly stopped: string | null
  readonly retryAt: string | null
}

/** One pass over the ready issues. It fails only if it cannot begin; what becomes of each issue is in the result. */
export const runCycle = (
  options: CycleOptions = {},
): Effect.Effect<CycleResult, BadInput | Unavailable, CycleServices> =>
  Effect.gen(function* () {
    const { concurrency } = (yield* Project).config
    const [journal, progress] = [yield* Journal, yield* Progress]
    const cycle = cycleIdOf(yield* nowIso, yield* randomSuffix)
    yield* Effect.annotateCurrentSpan("school.cycle", cycle)
    yield* (yield* Repository).refresh
    yield* journal.sync
    const observation = yield* observe(cycle)
    const { tasks, refused, waiting, ...conditions } = yield* survey(observation, options.issues)
    if (options.max !== 0 && tasks.some((task) => needsWork(task, observation))) yield* (yield* Dispatchers).check
    const shift = yield* startShift(cycle, options, conditions)

    yield* progress.emit({ type: "CycleStarted", cycle, issues: tasks.map(({ id }) => id) })
    const attended = yield* Effect.forEach(tasks, (task) => attend(shift, task), { concurrency }).pipe(
      Effect.ensuring(progress.emit({ type: "CycleEnded" })),
    )
    const routes = attended.filter((route) => route !== undefined)
    if (routes.length > 0) yield* orWarn((yield* Learning).consolidate(cycle, routes))
    yield* orWarn((yield* Notifier).digest)
    yield* orWarn(journal.sync)
    const tally = shift.tally()
    return { cycle, routes, refused, ...tally, waiting: [...waiting, ...tally.waiting] }
  }).pipe(Effect.withSpan("cycle"))
