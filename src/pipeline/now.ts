import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"

export const nowIso: Effect.Effect<string> = Effect.map(Clock.currentTimeMillis, (ms) => new Date(ms).toISOString())

/** Five letters or digits, to keep apart ids that different runners make at once. */
export const randomSuffix: Effect.Effect<string> = Effect.map(Random.nextIntBetween(36 ** 4, 36 ** 5), (number) =>
  number.toString(36),
)
