import * as Effect from "effect/Effect"
import { closest } from "fastest-levenshtein"
import type { Route } from "../domain/route/route.ts"
import { latestByIssue, type RouteSummary } from "../domain/route/summary.ts"
import { routeId } from "../domain/route/view.ts"
import { newestFirst } from "../domain/story/order.ts"
import { bounded, oneLine } from "../domain/text.ts"
import { BadInput, type Unavailable } from "../services/errors.ts"
import { Journal } from "../services/journal.ts"

const LONGEST_ID = 200

/** Every route, newest first. */
export const allRoutes: Effect.Effect<ReadonlyArray<Route>, BadInput | Unavailable, Journal> = Effect.flatMap(
  Journal,
  (journal) => Effect.flatMap(journal.index, (index) => journal.read(newestFirst(index).map(({ bead }) => bead))),
)

/** An issue's newest route, or the route with this id. */
export const summaryNamed = (index: ReadonlyArray<RouteSummary>, id: string): RouteSummary | undefined =>
  latestByIssue(index).get(id) ?? index.find(({ bead }) => routeId(bead) === id)

export const findRoute = (id: string): Effect.Effect<Route, BadInput | Unavailable, Journal> =>
  Effect.gen(function* () {
    const journal = yield* Journal
    const index = yield* journal.index
    const summary = summaryNamed(index, id)
    const [route] = summary === undefined ? [] : yield* journal.read([summary.bead])
    if (route !== undefined) return route
    const typed = bounded(oneLine(id), LONGEST_ID)
    const issues = index.map(({ issue }) => issue)
    return yield* new BadInput({
      problem: `No route is known for "${typed}".${issues.length === 0 ? "" : ` The nearest is "${oneLine(closest(typed, issues))}".`}`,
      fix: "`school status` lists the routes, and `school plan` the issues that have none yet.",
    })
  })
