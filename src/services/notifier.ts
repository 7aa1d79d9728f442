import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Route } from "../domain/route/route.ts"
import type { Unavailable } from "./errors.ts"
import type { Instruction } from "./tracker.ts"

/** Reaches a person who is not watching. Each message is sent once, however often it is asked for. */
export class Notifier extends Context.Tag("school-core/Notifier")<
  Notifier,
  {
    /** The route is blocked on a person's decision. */
    readonly ask: (route: Route) => Effect.Effect<void, Unavailable>
    /** Called after every cycle; sends the day's digest when it is due. */
    readonly digest: Effect.Effect<void, Unavailable>
    readonly replies: (routes: ReadonlyArray<Route>) => Effect.Effect<ReadonlyArray<Instruction>, Unavailable>
  }
>() {}
