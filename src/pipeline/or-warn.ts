import * as Effect from "effect/Effect"
import { Unavailable } from "../services/errors.ts"

/** For a step that a later cycle makes up for: an outage is a warning, and the result is undefined. */
export const orWarn = <A, E, R>(
  effect: Effect.Effect<A, E | Unavailable, R>,
): Effect.Effect<A | undefined, Exclude<E, Unavailable>, R> =>
  Effect.catchAll(effect, (error) =>
    error instanceof Unavailable
      ? Effect.as(Effect.logWarning(error.message), undefined)
      : Effect.fail(error as Exclude<E, Unavailable>),
  )
