import { byText } from "../learning/scores.ts"
import type { Route } from "../route/route.ts"
import { type RouteSummary, summaryOf } from "../route/summary.ts"

/** A route's row in the stored index. */
export interface IndexEntry extends RouteSummary {
  /** The last cycle that worked on it. */
  readonly cycle?: { readonly id: string; readonly at: string }
  /** Its deliverable is a report, which only the local store holds. */
  readonly reports?: true
}

const lastCycleOf = ({ events }: Route): IndexEntry["cycle"] =>
  events
    .flatMap((event) => {
      const id = event.type === "Dispatched" ? event.dispatch.cycle : "cycle" in event ? event.cycle : undefined
      return id === undefined ? [] : [{ id, at: event.at }]
    })
    .at(-1)

export const entryOf = (route: Route): IndexEntry => {
  const cycle = lastCycleOf(route)
  return {
    ...summaryOf(route),
    ...(cycle && { cycle }),
    ...(route.classified.deliverable === "report" && { reports: true }),
  }
}

/** The index, with the rows of these routes' issues replaced. */
export const withRoutes = (
  index: ReadonlyArray<IndexEntry>,
  routes: ReadonlyArray<Route>,
): ReadonlyArray<IndexEntry> => {
  if (routes.length === 0) return index
  const issues = new Set(routes.map(({ opened }) => opened.issue))
  return index.filter(({ issue }) => !issues.has(issue)).concat(routes.map(entryOf))
}

/** A JSON array with a row on each line, so that git's diffs and deltas stay small. */
export const indexText = (entries: ReadonlyArray<IndexEntry>): string =>
  `[\n${entries
    .toSorted((a, b) => byText(a.bead, b.bead))
    .map((entry) => JSON.stringify(entry))
    .join(",\n")}\n]\n`
