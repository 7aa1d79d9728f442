import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { switchOf } from "../domain/switch.ts"
import type { Env } from "../services/project.ts"

const DEFAULT_COLLECTOR = "http://localhost:4318"

/** Where the standard variables send traces, or undefined if they ask for none. */
const collectorOf = (env: Env): string | undefined => {
  const exporters = env["OTEL_TRACES_EXPORTER"]?.trim().toLowerCase() || undefined
  if (switchOf(env["OTEL_SDK_DISABLED"]?.trim() ?? "") === true || exporters?.includes("otlp") === false)
    return undefined
  const base = env["OTEL_EXPORTER_OTLP_ENDPOINT"]?.trim() || (exporters && DEFAULT_COLLECTOR)
  return env["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"]?.trim() || (base && `${base.replace(/\/$/, "")}/v1/traces`)
}

const withoutTraces = (why: string): Layer.Layer<never> =>
  Layer.effectDiscard(Effect.logWarning(`No traces are sent: ${why}.`))

/** Sends spans over OTLP when the standard `OTEL_` variables ask for it. Otherwise nothing is loaded. */
export const tracingLayer = (env: Env): Layer.Layer<never> => {
  const url = collectorOf(env)
  if (url === undefined) return Layer.setTracerEnabled(false)
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    return withoutTraces("the OTLP endpoint must be a URL that starts with http:// or https://")
  if ((env["OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"] || env["OTEL_EXPORTER_OTLP_PROTOCOL"]) === "grpc")
    return withoutTraces("gRPC is not supported; set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf")
  return Layer.unwrapEffect(Effect.promise(async () => (await import("./otlp.ts")).otlpLayer(url, env)))
}
