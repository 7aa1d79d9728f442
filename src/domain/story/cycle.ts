import type { RefusedIssue } from "../issue.ts"
import type { RouteEvent } from "../route/events.ts"
import type { Route } from "../route/route.ts"
import { usageIn } from "../route/spend.ts"
import { plural } from "../text.ts"
import { type Lane, LANES, standingOf } from "./standing.ts"
import { dollars } from "./words.ts"

/** What one cycle did. */
export interface CycleAccount {
  readonly cycle: string
  readonly routes: ReadonlyArray<Route>
  readonly refused: ReadonlyArray<RefusedIssue>
  readonly waiting: ReadonlyArray<{ readonly id: string; readonly reason: string }>
  readonly stopped: string | null
}

export interface LaneOfRoutes {
  readonly lane: Lane
  readonly routes: ReadonlyArray<Route>
}

/** The lanes that hold a route, most pressing first. */
export const byLane = (
  routes: ReadonlyArray<Route>,
  isSuperseded: (route: Route) => boolean = () => false,
): ReadonlyArray<LaneOfRoutes> =>
  LANES.map((lane) => ({
    lane,
    routes: routes.filter((route) => standingOf(route, isSuperseded(route)).lane === lane),
  })).filter((group) => group.routes.length > 0)

const COUNTED: Record<Lane, string> = {
  needs_you: "for you to decide",
  ready: "ready to merge",
  failed: "failed",
  working: "to go on later",
  closed: "closed",
}

export const cycleHeadline = ({ routes }: CycleAccount): string => {
  if (routes.length === 0) return "No issue was worked on."
  const counts = byLane(routes).map((group) => `${group.routes.length} ${COUNTED[group.lane]}`)
  const { usd } = usageIn(routes.flatMap(({ events }): ReadonlyArray<RouteEvent> => events))
  return `${plural(routes.length, "issue")}: ${counts.join(", ")}.${usd === null ? "" : ` Cost so far: ${dollars(usd)}.`}`
}
