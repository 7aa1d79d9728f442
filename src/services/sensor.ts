import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { SensorReading } from "../domain/evidence.ts"

/** Entire's review of a change. It never fails: trouble is a `skipped` or `unavailable` reading. */
export class Sensor extends Context.Tag("school-core/Sensor")<
  Sensor,
  { readonly read: (base: string, commit: string) => Effect.Effect<SensorReading> }
>() {}
