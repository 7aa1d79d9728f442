import { createServer } from "node:http"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import { afterEach, expect, it } from "vitest"
import { tracingLayer } from "../../src/layers/tracing.ts"
import { makeRepo } from "../support/repo.ts"

const servers = []
afterEach(() => servers.splice(0).forEach((server) => server.close().closeAllConnections()))

/** Protocol buffers hold their strings as they are, so the bytes can be searched. */
const collector = async (status = 200) => {
  const received = { paths: [], text: "" }
  const server = createServer(async (request, response) => {
    received.paths.push(request.url)
    received.text += Buffer.concat(await request.toArray()).toString("latin1")
    response.writeHead(status).end()
  })
  servers.push(server)
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve))
  return { url: `http://127.0.0.1:${server.address().port}`, received }
}

const traced = async (env, program) => {
  const warnings = []
  const logger = Logger.replace(
    Logger.defaultLogger,
    Logger.make(({ message }) => warnings.push(String(message))),
  )
  const value = await Effect.runPromise(program.pipe(Effect.provide(tracingLayer(env)), Effect.provide(logger)))
  return { value, warnings }
}

const aCycle = Effect.withSpan(Effect.succeed("done"), "cycle")

it("sends nested spans in one trace, with no secret or home path in a name, attribute, event or error", async () => {
  const { url, received } = await collector()
  const leak = `plain-value-123 ghp_${"a1".repeat(18)} /home/ada/code`
  const gate = Effect.logWarning(`warned ${leak}`).pipe(
    Effect.zipRight(Effect.fail(new Error(`broke ${leak}`))),
    Effect.withSpan(`gate ${leak}`, { attributes: { issue: `seven ${leak}`, nested: { leak }, [leak]: 1 } }),
    Effect.ignore,
  )
  const program = Effect.withSpan(Effect.zipRight(gate, Effect.currentSpan), "cycle")
  const { value: root } = await traced({ OTEL_EXPORTER_OTLP_ENDPOINT: url, MY_TOKEN: "plain-value-123" }, program)
  const times = (id) => received.text.split(Buffer.from(id, "hex").toString("latin1")).length - 1

  expect(received.paths).toEqual(["/v1/traces"])
  for (const word of ["gate", "seven", "warned", "broke"])
    expect(received.text).toContain(`${word} [redacted] [redacted] ~/code`)
  expect(received.text).not.toMatch(/plain-value|ghp_|\/home\/ada/)
  expect([times(root.traceId), times(root.spanId)]).toEqual([2, 2])
})

it.each([{ OTEL_SDK_DISABLED: "TRUE" }, { OTEL_TRACES_EXPORTER: "none" }])("sends nothing with %j", async (off) => {
  const { url, received } = await collector()
  expect(await traced({ OTEL_EXPORTER_OTLP_ENDPOINT: url, ...off }, aCycle)).toEqual({ value: "done", warnings: [] })
  expect(received.paths).toEqual([])
})

it("warns and goes on when the collector refuses, or the settings cannot work", async () => {
  const { url, received } = await collector(400)
  for (const [env, warning] of [
    [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${url}/own/path` }, "could not be sent"],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, "http/protobuf"],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: "not a url" }, "must be a URL"],
  ])
    expect(await traced(env, aCycle)).toEqual({ value: "done", warnings: [expect.stringContaining(warning)] })
  expect(received.paths).toEqual(["/own/path"])
})

it("has a span for each stage of a real cycle", async () => {
  const { url, received } = await collector()
  const repo = makeRepo()
  const judge = () => ({ command: ["sh", "-c", `cat >/dev/null; echo '{"verdict":"PASS","score":90,"findings":[]}'`] })
  const agent = { name: "scripted", command: ["sh", "-c", "echo 1 > a.js"] }
  repo.configure({ sandbox: "off", agents: [agent], judges: { cto: judge(), coo: judge() } })
  repo.write({ ".school/issues/one.md": "# Add a" })
  const { code, stderr } = await repo.school(["run"], {
    OTEL_EXPORTER_OTLP_ENDPOINT: url,
    OTEL_SERVICE_NAME: "nightly",
  })

  expect({ code, stderr }).toEqual({ code: 0, stderr: expect.not.stringMatching(/traces/i) })
  expect(received.text).toContain("nightly")
  // A span's name is its fifth field: the tag `*`, then its length.
  for (const stage of ["cycle", "route", "context", "dispatch", "gate", "entire", "judge", "publish"])
    expect(received.text.includes(`*${String.fromCharCode(stage.length)}${stage}`), stage).toBe(true)
})
