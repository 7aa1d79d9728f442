import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Classification } from "../domain/envelope.ts"
import type { Issue } from "../domain/issue.ts"
import type { GatheredContext } from "../domain/learning/context.ts"
import type { EventOf } from "../domain/route/events.ts"
import type { Route } from "../domain/route/route.ts"
import type { RouteSummary } from "../domain/route/summary.ts"
import type { BadInput, Unavailable } from "./errors.ts"

export type { GatheredContext }

export type Admission = Omit<EventOf<"Admitted">, "type" | "at">

/** What the school has learned, and how it learns more. */
export class Learning extends Context.Tag("school-core/Learning")<
  Learning,
  {
    /** The agent and capability for the route's next attempt. Changes nothing. */
    readonly admit: (route: Route) => Effect.Effect<Admission, BadInput | Unavailable>
    /** A layer that is missing or broken is noted, and never stops a route. */
    readonly context: (request: {
      readonly issue: Issue
      readonly classification: Classification
      readonly admission: Admission
      readonly base: string
      readonly cycle: string
    }) => Effect.Effect<GatheredContext>
    /** Stores the route's trajectory, and gives the lesson of its latest verdict. Harmless to repeat. */
    readonly learn: (route: Route) => Effect.Effect<Omit<EventOf<"Learned">, "type" | "at">, Unavailable>
    /** What exams and trials have taken from the day's budget. */
    readonly spending: Effect.Effect<Pick<RouteSummary, "spent">, BadInput | Unavailable>
    /** Stores what a cycle's routes showed, for later cycles to read. */
    readonly consolidate: (cycle: string, routes: ReadonlyArray<Route>) => Effect.Effect<void, Unavailable>
  }
>() {}
