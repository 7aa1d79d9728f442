import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schedule from "effect/Schedule"
import { plausibleReset, resetIn } from "../../domain/agents/outage.ts"
import { amountAt, sumAt, textAt, textBlocksAt, valueAt } from "../../domain/agents/preset.ts"
import type { JudgeConfig } from "../../domain/config/schema.ts"
import { NO_USAGE } from "../../domain/evidence.ts"
import { parseJson } from "../../domain/json.ts"
import type { AgentRun } from "../../services/agents.ts"
import { describeCause } from "../../services/errors.ts"
import type { Env } from "../../services/project.ts"

const MAX_REPLY_BYTES = 8_000_000
const RETRIES = Schedule.intersect(Schedule.exponential("2 seconds"), Schedule.recurs(2))

interface Reply {
  readonly status: number
  readonly headers: Readonly<Record<string, unknown>>
  /** Null if it is over the limit. */
  readonly body: string | null
}

/** Node's own `fetch` gives up after five minutes, whatever the judge's `timeout` is. A local model can take longer. */
const PATIENT = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_REPLY_BYTES, maxRedirections: 5 }

const post = async (url: URL, apiKey: string | undefined, json: object, signal: AbortSignal): Promise<Reply> => {
  const { Agent, errors, request } = await import("undici")
  const dispatcher = new Agent(PATIENT)
  const headers = {
    "content-type": "application/json",
    "user-agent": "school-core",
    ...(apiKey && { authorization: `Bearer ${apiKey.trim()}` }),
  }
  try {
    const reply = await request(url, { dispatcher, method: "POST", headers, body: JSON.stringify(json), signal })
    return { status: reply.statusCode, headers: reply.headers, body: await reply.body.text() }
  } catch (cause) {
    if (cause instanceof errors.ResponseExceededMaxSizeError) return { status: 200, headers: {}, body: null }
    throw cause
  } finally {
    await dispatcher.destroy()
  }
}

const noAnswer = (note: string, retryAt?: string): AgentRun => ({
  ending: "outage",
  note,
  usage: NO_USAGE,
  runtime: {},
  answer: "",
  ...(retryAt && { retry_at: retryAt }),
})

/** As OpenRouter reports it, with the provider's own bill where the key is the user's; or as LiteLLM does. */
const costOf = (json: unknown, headers: Reply["headers"]): number | null => {
  const charged = amountAt(json, "usage.cost")
  const ownKey = valueAt(json, "usage.is_byok") === true
  if (charged !== null) return charged + (ownKey ? sumAt(json, "usage.cost_details.upstream_inference_cost") : 0)
  const inHeader = Number(headers["x-litellm-response-cost"])
  return inHeader > 0 && Number.isFinite(inHeader) ? inHeader : null
}

const runOf = ({ status, headers, body }: Reply): AgentRun => {
  if (body === null) return noAnswer(`Its endpoint answered with more than ${MAX_REPLY_BYTES / 1e6} MB.`)
  const json = Option.getOrNull(parseJson(body))
  const choice = valueAt(json, "choices.0")
  if (status >= 300 || choice === undefined) {
    const said = textAt(json, "error.message") || body
    const now = { ms: Date.now() }
    const wait = Number(headers["retry-after"]) * 1000
    const how = status >= 300 ? status : "with no chat completion"
    const resetsAt = wait > 0 ? now.ms + wait : resetIn(said, now)
    return noAnswer(`Its endpoint answered ${how}: ${said}`, plausibleReset(resetsAt, now))
  }
  const reason = textAt(choice, "finish_reason")
  const cut = ["length", "content_filter", "error"].includes(reason)
  return {
    ending: cut ? "failed" : "done",
    note: cut ? `Its answer was cut off (${reason}).` : "",
    usage: {
      ms: 0,
      usd: costOf(json, headers),
      input_tokens: sumAt(json, "usage.prompt_tokens"),
      output_tokens: sumAt(json, "usage.completion_tokens"),
    },
    runtime: {},
    answer: textAt(choice, "message.content") || textBlocksAt(choice, "message.content"),
  }
}

/** A wait of over a minute is left to the route, which pauses until then. */
const mayPassSoon = ({ status, headers }: Reply): boolean =>
  (status === 408 || status === 429 || status >= 500) && !(Number(headers["retry-after"]) > 60)

/** Asks an OpenAI-compatible endpoint. It sends no response format, since many endpoints refuse one. */
export const askEndpoint = (judge: JudgeConfig, env: Env, prompt: string): Effect.Effect<AgentRun> => {
  const apiKey = judge.api_key_env === undefined ? undefined : env[judge.api_key_env]
  if (judge.api_key_env !== undefined && !apiKey)
    return Effect.succeed(noAnswer(`Its key, ${judge.api_key_env}, is not set. Export it and run again.`))
  const json = { model: judge.model, messages: [{ role: "user", content: prompt }] }
  return Effect.tryPromise({
    try: (signal) => {
      const url = new URL(judge.base_url ?? "")
      url.pathname = url.pathname.replace(/(?:\/chat\/completions)?\/?$/, "/chat/completions")
      return post(url, apiKey, json, signal)
    },
    catch: (cause) => noAnswer(`Its endpoint could not be reached: ${describeCause(cause) || "no connection"}.`),
  }).pipe(
    Effect.tap((reply) => {
      if (!mayPassSoon(reply)) return Effect.void
      return Effect.zipRight(
        Effect.sleep((Number(reply.headers["retry-after"]) || 0) * 1000),
        Effect.fail(runOf(reply)),
      )
    }),
    Effect.retry(RETRIES),
    Effect.match({ onSuccess: runOf, onFailure: (run) => run }),
    Effect.timeoutTo({
      duration: judge.timeout,
      onSuccess: (run) => run,
      onTimeout: () => noAnswer(`Its endpoint did not answer within ${Duration.format(judge.timeout)}.`),
    }),
    Effect.timed,
    Effect.map(([took, run]) => ({ ...run, usage: { ...run.usage, ms: Math.round(Duration.toMillis(took)) } })),
  )
}
