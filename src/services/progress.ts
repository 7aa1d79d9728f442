import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Route } from "../domain/route/route.ts"

export type ProgressEvent =
  | { readonly type: "CycleStarted"; readonly cycle: string; readonly issues: ReadonlyArray<string> }
  /** The route's journal grew. Its last events are the new ones. */
  | { readonly type: "RouteMoved"; readonly route: Route; readonly newEvents: number }
  /** This cycle has finished with the route. */
  | { readonly type: "RouteRested"; readonly route: Route }
  /** However it ended. Nothing moves until the next one starts. */
  | { readonly type: "CycleEnded" }

/** Tells whoever is watching. Warnings go through Effect's logger instead. */
export class Progress extends Context.Tag("school-core/Progress")<
  Progress,
  { readonly emit: (event: ProgressEvent) => Effect.Effect<void> }
>() {}
