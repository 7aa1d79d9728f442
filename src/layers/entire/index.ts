import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Sensor } from "../../services/sensor.ts"

export const SensorLive: Layer.Layer<Sensor> = Layer.succeed(Sensor, {
  read: () => Effect.succeed({ status: "not_run", reason: "Entire is not wired", findings: [] }),
})
