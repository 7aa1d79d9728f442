import type { RefusedIssue } from "../issue.ts"
import type { Route } from "./route.ts"
import { type RouteView, viewOf } from "./view.ts"

interface Cycle {
  readonly cycle: string
  readonly routes: ReadonlyArray<Route>
  readonly refused: ReadonlyArray<RefusedIssue>
  readonly waiting: ReadonlyArray<RefusedIssue>
  readonly stopped: string | null
}

/** What `run --json` prints. */
export interface CycleView extends Pick<Cycle, "refused" | "waiting" | "stopped"> {
  readonly cycle_session_id: string | null
  readonly results: ReadonlyArray<RouteView>
}

/** The last of these cycles, with every route that any of them moved. */
export const cycleView = (cycles: ReadonlyArray<Cycle>): CycleView => {
  const last = cycles.at(-1)
  const routes = new Map(cycles.flatMap((cycle) => cycle.routes).map((route) => [route.opened.bead, route]))
  return {
    cycle_session_id: last?.cycle ?? null,
    results: [...routes.values()].map(viewOf),
    refused: last?.refused ?? [],
    waiting: last?.waiting ?? [],
    stopped: last?.stopped ?? null,
  }
}
