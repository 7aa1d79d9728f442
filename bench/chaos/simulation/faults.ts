import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as FiberId from "effect/FiberId"
import { Unavailable } from "../../../src/services/errors.ts"

const FREEZE_MS = 20 * 60_000

/** By their types, these cannot fail. */
const INFALLIBLE = /^(?:Progress\.|Sensor\.|Learning\.context|Repository\.slug|Dispatchers\.(?:chain|get))/

/**
 * Decides what happens at the points before and after each effect. `kill` is SIGKILL, `stop` is SIGTERM, `outage` fails
 * the call (after it, the answer is lost), and `freeze` halts the runner until its leases have run out.
 */
export const makeFaults = (dice, remote, coverage) => {
  const log = []
  const hazards = new Map()
  let budget = dice.between(1, 6)

  // A few effects are made risky in each schedule, so that rare ones are struck as surely as common ones.
  const strikes = (point) => {
    if (!hazards.has(point)) hazards.set(point, dice.chance(0.04) ? 0.5 : 0.001)
    return budget > 0 && dice.chance(hazards.get(point))
  }

  const strike = (runner, point, now) => {
    const fault = dice.pick([
      "kill",
      "kill",
      "stop",
      ...(INFALLIBLE.test(point) ? [] : ["outage"]),
      ...(remote ? ["freeze"] : []),
    ])
    budget--
    log.push(`${runner.name}: ${fault} ${point}`)
    coverage.set(point, (coverage.get(point) ?? new Set()).add(fault))
    if (fault === "outage") return new Unavailable({ service: "simulation", problem: `${point} failed.`, fix: "" })
    if (fault === "freeze") {
      runner.frozenUntil = now + FREEZE_MS
      remote.expire(runner)
      return Effect.sleep(FREEZE_MS)
    }
    if (fault === "kill") runner.die()
    runner.fiber.unsafeInterruptAsFork(FiberId.none)
    return fault === "kill" ? Effect.interrupt : Effect.yieldNow()
  }

  const pass = (runner, point) =>
    Effect.flatMap(Clock.currentTimeMillis, (now) => {
      // A dead process runs no finalizer: every effect that one would have is refused here.
      if (runner.dead) return Effect.interrupt
      if (!coverage.has(point)) coverage.set(point, new Set())
      if (now < runner.frozenUntil) return Effect.andThen(Effect.sleep(runner.frozenUntil - now), pass(runner, point))
      if (strikes(point)) return strike(runner, point, now)
      const alive = Effect.suspend(() => (runner.dead ? Effect.interrupt : Effect.void))
      return dice.chance(0.15) ? Effect.andThen(Effect.sleep(dice.between(1, 2000)), alive) : Effect.void
    })

  const around = (runner, name, effect) =>
    Effect.andThen(pass(runner, `${name} (before)`), effect).pipe(Effect.tap(() => pass(runner, `${name} (after)`)))

  return {
    log,
    calm: () => (budget = 0),
    /** The service, with a point before and after each of its effects. */
    expose: (runner, port, service) =>
      new Proxy(service, {
        get: (_, key) => {
          const exposed = (value) => (Effect.isEffect(value) ? around(runner, `${port}.${key}`, value) : value)
          const member = service[key]
          return typeof member === "function" ? (...args) => exposed(member(...args)) : exposed(member)
        },
      }),
  }
}
