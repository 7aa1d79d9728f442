import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as Random from "effect/Random"
import { ControlledScheduler } from "effect/Scheduler"

/**
 * Runs a program with no real time and no real chance in it: when every fiber waits, the clock jumps to the next
 * timer. Gives its exit, or null if it waits for something that will never come.
 */
export const runInVirtualTime = (program, seed) => {
  const scheduler = new ControlledScheduler()
  let now = Date.parse("2030-01-01T00:00:00Z")
  let timers = []
  const clock = {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: () => now,
    unsafeCurrentTimeNanos: () => BigInt(now) * 1_000_000n,
    currentTimeMillis: Effect.sync(() => now),
    currentTimeNanos: Effect.sync(() => clock.unsafeCurrentTimeNanos()),
    sleep: (duration) =>
      Effect.async((resume) => {
        const timer = { at: now + Math.ceil(Duration.toMillis(duration)), resume }
        timers.splice(timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer)
        return Effect.sync(() => (timers = timers.filter((other) => other !== timer)))
      }),
  }
  const fiber = Effect.runFork(
    program.pipe(
      Effect.withClock(clock),
      Effect.withRandom(Random.make(seed)),
      Effect.withTracerEnabled(false),
      Effect.provide(Logger.remove(Logger.defaultLogger)),
    ),
    { scheduler },
  )
  for (;;) {
    while (scheduler.tasks.buckets.length > 0) scheduler.step()
    if (fiber.unsafePoll() !== null || timers.length === 0) return fiber.unsafePoll()
    const { at, resume } = timers.shift()
    now = at
    resume(Effect.void)
  }
}
