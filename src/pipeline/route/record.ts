import * as Effect from "effect/Effect"
import type { Issue } from "../../domain/issue.ts"
import type { NewEvent, RouteEvent } from "../../domain/route/events.ts"
import type { Opening } from "../../domain/route/fold.ts"
import { openingOf } from "../../domain/route/opening.ts"
import type { Route } from "../../domain/route/route.ts"
import type { Unavailable } from "../../services/errors.ts"
import { type BranchMove, Journal } from "../../services/journal.ts"
import type { Claim, LeaseLost } from "../../services/lease.ts"
import { Progress } from "../../services/progress.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { nowIso } from "../now.ts"

export type Recorded<R = never> = Effect.Effect<Route, LeaseLost | Unavailable, Journal | Progress | R>

/** Appends events to the claimed route. With `moves`, the branches move in the same act. */
export const record = (
  claim: Claim,
  bead: string,
  events: ReadonlyArray<NewEvent>,
  moves?: ReadonlyArray<BranchMove>,
): Recorded =>
  Effect.gen(function* () {
    const journal = yield* Journal
    const at = yield* nowIso
    const stamped = events.map((event): RouteEvent => ({ ...event, at }))
    const route = yield* moves === undefined
      ? journal.append(claim, bead, stamped)
      : journal.publish(claim, bead, stamped, moves)
    yield* (yield* Progress).emit({ type: "RouteMoved", route, newEvents: events.length })
    return route
  })

/** How a route for the issue would begin, after the one that it last had. */
export const openingFor = (
  issue: Issue,
  previous: Route | undefined,
): Effect.Effect<Opening, never, Project | Repository> =>
  Effect.gen(function* () {
    const { config, redact } = yield* Project
    const generation = (previous?.opened.generation ?? 0) + 1
    return openingOf(issue, {
      generation,
      at: yield* nowIso,
      repository: yield* (yield* Repository).slug,
      config,
      redact,
    })
  })
