import * as Effect from "effect/Effect"

/** Runs an effect on first use and keeps its result. Unlike `Effect.cached`, a failure or an interruption is not kept. */
export const once = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<Effect.Effect<A, E, R>> =>
  Effect.map(Effect.makeSemaphore(1), (turn) => {
    let kept: Effect.Effect<A> | undefined
    const first = Effect.tap(effect, (value) => void (kept = Effect.succeed(value)))
    return Effect.suspend(() => kept ?? turn.withPermits(1)(Effect.suspend(() => kept ?? first)))
  })
