import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"

const TICK_MS = 5000
const LONGEST_STALL_MS = 60_000

/** Tells whether the machine has slept since the scope opened: the wall clock jumps between two ticks. */
export const watchForSleep = (onTick: () => void): Effect.Effect<() => boolean, never, Scope.Scope> =>
  Effect.suspend(() => {
    let last = Date.now()
    let slept = false
    const tick = (): boolean => {
      slept ||= Date.now() - last > LONGEST_STALL_MS
      last = Date.now()
      return slept
    }
    const ticking = Effect.sync(() =>
      setInterval(() => {
        tick()
        onTick()
      }, TICK_MS),
    )
    return Effect.as(
      Effect.acquireRelease(ticking, (timer) => Effect.sync(() => clearInterval(timer))),
      tick,
    )
  })
