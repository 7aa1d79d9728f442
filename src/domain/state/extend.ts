import type { RouteEvent } from "../route/events.ts"
import { apply, fold } from "../route/fold.ts"
import type { Route } from "../route/route.ts"

/** The route after these events. It throws if they neither continue a route nor open one: that is the caller's bug. */
export const extend = (route: Route | undefined, events: ReadonlyArray<RouteEvent>): Route => {
  const extended = route === undefined ? fold(events) : events.reduce(apply, route)
  if (extended === undefined) throw new Error("A journal must begin with Opened, Classified and Planned.")
  return extended
}
