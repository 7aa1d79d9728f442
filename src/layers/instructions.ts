import * as Effect from "effect/Effect"
import type { Decision } from "../domain/route/events.ts"
import type { Route } from "../domain/route/route.ts"
import { latestByIssue } from "../domain/route/summary.ts"
import { type BadInput, Unavailable } from "../services/errors.ts"
import { Journal } from "../services/journal.ts"
import type { Instruction } from "../services/tracker.ts"

/** Each route's decisions, under its issue. */
export const instructionsFor = <E, R>(
  routes: ReadonlyArray<Route>,
  decisionsFor: (route: Route) => Effect.Effect<ReadonlyArray<Decision>, E, R>,
): Effect.Effect<ReadonlyArray<Instruction>, E, R> =>
  Effect.forEach(routes, (route) =>
    Effect.map(decisionsFor(route), (decisions) =>
      decisions.map((decision) => ({ issue: route.opened.issue, decision })),
    ),
  ).pipe(Effect.map((lists) => lists.flat()))

/** For a port that can only be unavailable: state that cannot be read makes it so. */
export const stateOutage = ({ problem, fix }: BadInput): Unavailable =>
  new Unavailable({ service: "state", problem, fix })

/** The failed routes that a `/retry` could follow, but for those that are `heard` anyway. */
export const failedRoutes = (
  heard: ReadonlyArray<Route>,
  mayRetry: (issue: string) => boolean,
): Effect.Effect<ReadonlyArray<Route>, Unavailable, Journal> =>
  Effect.gen(function* () {
    const journal = yield* Journal
    const beads = new Set(heard.map(({ opened }) => opened.bead))
    const latest = [...latestByIssue(yield* journal.index).values()].filter(({ bead }) => !beads.has(bead))
    return yield* journal.read(
      latest.filter(({ state, issue }) => state === "failed" && mayRetry(issue)).map(({ bead }) => bead),
    )
  }).pipe(Effect.catchTag("BadInput", stateOutage))
