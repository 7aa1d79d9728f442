import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { SensorReading } from "../../domain/evidence.ts"
import { Project } from "../../services/project.ts"
import { Sensor } from "../../services/sensor.ts"
import { findEntire, NOT_INSTALLED } from "./program.ts"
import type { SensorNeeds } from "./sense.ts"

const skipped = (reason: string): SensorReading => ({ status: "skipped", reason, findings: [] })

export const SensorLive: Layer.Layer<Sensor, never, SensorNeeds> = Layer.effect(
  Sensor,
  Effect.gen(function* () {
    const { config, env } = yield* Project
    const needs = yield* Effect.context<SensorNeeds>()
    const warnOnce = yield* Effect.once(Effect.logWarning(`${NOT_INSTALLED.problem} ${NOT_INSTALLED.fix}`))
    return {
      read: (base, commit) =>
        Effect.gen(function* () {
          if (!config.entire.enabled) return skipped("Entire is turned off")
          if (findEntire(env) === undefined) return yield* Effect.as(warnOnce, skipped("Entire is not installed"))
          const { sense } = yield* Effect.promise(() => import("./sense.ts"))
          return yield* Effect.provide(sense(base, commit), needs)
        }),
    }
  }),
)
