import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { backOffMs } from "../domain/outage.ts"
import type { BadInput } from "../services/errors.ts"
import { type CycleOptions, type CycleResult, type CycleServices, runCycle } from "./cycle.ts"

export interface WatchOptions extends CycleOptions {
  readonly intervalMs: number
  /** Called after each cycle that has something new to say. */
  readonly onCycle: (result: CycleResult) => Effect.Effect<void>
}

/** Repeats the cycle until `until` or `max`. While something is out it backs off, and reports that once. */
export const watchCycles = (options: WatchOptions): Effect.Effect<void, BadInput, CycleServices> =>
  Effect.gen(function* () {
    const until = options.until ?? Infinity
    let left = options.max ?? Infinity
    let failures = 0
    let lastSaid: string | undefined
    for (;;) {
      const ran = yield* runCycle({ ...options, max: left }).pipe(
        Effect.map(Either.right),
        Effect.catchTag("Unavailable", (outage) => Effect.succeed(Either.left(outage))),
      )
      const result = Either.getOrUndefined(ran)
      const { stopped, retryAt } = Either.match(ran, {
        onLeft: (outage) => ({ stopped: outage.message, retryAt: outage.retryAt }),
        onRight: (cycle) => cycle,
      })
      const paused = result?.routes.filter(({ hold }) => hold?.type === "Paused").length ?? 0
      const moved = (result?.routes.length ?? 0) > paused
      const said = JSON.stringify([stopped, result?.refused, result?.waiting])
      if (moved || said !== lastSaid) yield* result === undefined ? Effect.logWarning(stopped) : options.onCycle(result)
      lastSaid = said
      left -= result?.worked ?? 0
      failures = stopped !== null || (paused > 0 && !moved) ? failures + 1 : 0
      const now = yield* Clock.currentTimeMillis
      const wake = Math.max(now + backOffMs(options.intervalMs, failures), Date.parse(retryAt ?? "") || 0)
      if (left <= 0 || wake >= until) return
      yield* Effect.sleep(wake - now)
    }
  })
