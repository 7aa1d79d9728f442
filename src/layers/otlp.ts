import * as Otel from "@opentelemetry/api"
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-proto"
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources"
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import * as Tracer from "effect/Tracer"
import { redactor, secretValues } from "../domain/redaction.ts"
import { bounded } from "../domain/text.ts"
import { describeCause } from "../services/errors.ts"
import { type Env, Project } from "../services/project.ts"

const NAME = "school-core"
const LONGEST_TEXT = 1000
// A collector that is down must not hold up the end of a cycle for the SDK's ten seconds.
const PATIENCE_MS = 3000

const timeOf = (nanos: bigint): Otel.HrTime => [Number(nanos / 1_000_000_000n), Number(nanos % 1_000_000_000n)]

const contextOf = (parent: Option.Option<Tracer.AnySpan>): Otel.Context =>
  Option.match(parent, {
    onNone: () => Otel.ROOT_CONTEXT,
    onSome: ({ traceId, spanId, sampled }) =>
      Otel.trace.setSpanContext(Otel.ROOT_CONTEXT, { traceId, spanId, traceFlags: Number(sampled) }),
  })

/** Effect's spans as OpenTelemetry's. Every text passes through `clean`, and no stack is sent. */
const bridge = (tracer: Otel.Tracer, clean: (text: string) => string): Tracer.Tracer => {
  const valueOf = (value: unknown): Otel.AttributeValue =>
    typeof value === "number" || typeof value === "boolean"
      ? value
      : clean(typeof value === "string" ? value : (JSON.stringify(value) ?? ""))
  return Tracer.make({
    context: (run) => run(),
    span: (name, parent, context, links, startTime, kind) => {
      const sent = tracer.startSpan(clean(name), { startTime: timeOf(startTime) }, contextOf(parent))
      const { spanId, traceId } = sent.spanContext()
      const attributes = new Map<string, unknown>()
      let status: Tracer.SpanStatus = { _tag: "Started", startTime }
      return {
        _tag: "Span",
        name,
        spanId,
        traceId,
        parent,
        context,
        attributes,
        links,
        kind,
        sampled: sent.isRecording(),
        get status() {
          return status
        },
        attribute: (key, value) => {
          attributes.set(key, value)
          sent.setAttribute(clean(key), valueOf(value))
        },
        event: (message, at) => sent.addEvent(clean(message), timeOf(at)),
        addLinks: (more) =>
          sent.addLinks(more.map(({ span }) => ({ context: { ...span, traceFlags: Number(span.sampled) } }))),
        end: (endTime, exit) => {
          status = { _tag: "Ended", startTime, endTime, exit }
          if (Exit.isInterrupted(exit)) sent.setAttribute("interrupted", true)
          else if (Exit.isFailure(exit))
            sent.setStatus({ code: Otel.SpanStatusCode.ERROR, message: clean(describeCause(Cause.squash(exit.cause))) })
          sent.end(timeOf(endTime))
        },
      }
    },
  })
}

/** The SDK reads its other settings (headers, certificates, sampling, the resource) from the process's environment. */
export const otlpLayer = (url: string, env: Env): Layer.Layer<never> =>
  Layer.unwrapScoped(
    Effect.gen(function* () {
      const redact = Option.match(yield* Effect.serviceOption(Project), {
        onSome: (project) => project.redact,
        onNone: () => redactor({ values: secretValues(env), homes: [env["HOME"] ?? ""] }),
      })
      const timed = env["OTEL_EXPORTER_OTLP_TRACES_TIMEOUT"] || env["OTEL_EXPORTER_OTLP_TIMEOUT"]
      const exporter = new OTLPTraceExporter({ url, ...(timed ? {} : { timeoutMillis: PATIENCE_MS }) })
      const provider = new BasicTracerProvider({
        resource: resourceFromAttributes({ "service.name": NAME }).merge(detectResources({ detectors: [envDetector] })),
        spanProcessors: [new BatchSpanProcessor(exporter)],
      })
      yield* Effect.addFinalizer(() =>
        Effect.tryPromise(() => provider.shutdown()).pipe(
          Effect.catchAll(({ cause }) => Effect.logWarning(`Traces could not be sent: ${describeCause(cause)}.`)),
        ),
      )
      return Layer.setTracer(bridge(provider.getTracer(NAME), (text) => bounded(redact(text), LONGEST_TEXT)))
    }),
  )
