import { byText } from "../learning/scores.ts"
import type { Route } from "../route/route.ts"
import { latestByIssue, type RouteSummary } from "../route/summary.ts"

export const newestFirst = <A extends Pick<RouteSummary, "bead" | "generation" | "updatedAt">>(
  index: ReadonlyArray<A>,
): ReadonlyArray<A> =>
  index.toSorted((a, b) => byText(b.updatedAt, a.updatedAt) || b.generation - a.generation || byText(a.bead, b.bead))

/** Tells whether a route's issue has a newer route. */
export const supersededIn = (index: ReadonlyArray<RouteSummary>): ((route: Route) => boolean) => {
  const latest = latestByIssue(index)
  return ({ opened }) => (latest.get(opened.issue)?.generation ?? 0) > opened.generation
}
