import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { plausibleReset, resetIn } from "../../domain/agents/outage.ts"
import type { JudgeConfig } from "../../domain/config/schema.ts"
import { NO_USAGE } from "../../domain/evidence.ts"
import type { AgentRun } from "../../services/agents.ts"
import { describeCause } from "../../services/errors.ts"
import type { Env } from "../../services/project.ts"

const noAnswer = (note: string, retryAt?: string): AgentRun => ({
  ending: "outage",
  note,
  usage: NO_USAGE,
  runtime: {},
  answer: "",
  ...(retryAt && { retry_at: retryAt }),
})

const complete = async (
  judge: JudgeConfig,
  apiKey: string | undefined,
  prompt: string,
  abortSignal: AbortSignal,
): Promise<AgentRun> => {
  const [{ generateText, APICallError, RetryError }, { createOpenAICompatible }] = await Promise.all([
    import("ai"),
    import("@ai-sdk/openai-compatible"),
  ])
  try {
    const provider = createOpenAICompatible({ name: "judge", baseURL: judge.base_url ?? "", ...(apiKey && { apiKey }) })
    const { text, finishReason, usage } = await generateText({
      model: provider(judge.model ?? ""),
      prompt,
      abortSignal,
    })
    const cut = finishReason === "length" || finishReason === "content-filter"
    return {
      ending: cut ? "failed" : "done",
      note: cut ? `Its answer was cut off (${finishReason}).` : "",
      usage: { ...NO_USAGE, input_tokens: usage.inputTokens ?? 0, output_tokens: usage.outputTokens ?? 0 },
      runtime: {},
      answer: text,
    }
  } catch (thrown) {
    const cause = RetryError.isInstance(thrown) ? thrown.lastError : thrown
    if (!APICallError.isInstance(cause) || cause.statusCode === undefined) return noAnswer(describeCause(cause))
    const now = { ms: Date.now() }
    const wait = Number(cause.responseHeaders?.["retry-after"]) * 1000
    const resetsAt = wait > 0 ? now.ms + wait : resetIn(cause.message, now)
    return noAnswer(`Its endpoint answered ${cause.statusCode}: ${cause.message}`, plausibleReset(resetsAt, now))
  }
}

/** Asks an OpenAI-compatible endpoint. It sends no response format, since many endpoints refuse one. */
export const askEndpoint = (judge: JudgeConfig, env: Env, prompt: string): Effect.Effect<AgentRun> => {
  const apiKey = judge.api_key_env === undefined ? undefined : env[judge.api_key_env]
  if (judge.api_key_env !== undefined && !apiKey)
    return Effect.succeed(noAnswer(`Its key, ${judge.api_key_env}, is not set. Export it and run again.`))
  return Effect.promise((signal) => complete(judge, apiKey, prompt, signal)).pipe(
    Effect.timeoutTo({
      duration: judge.timeout,
      onSuccess: (run) => run,
      onTimeout: () => noAnswer(`Its endpoint did not answer within ${Duration.format(judge.timeout)}.`),
    }),
    Effect.timed,
    Effect.map(([took, run]) => ({ ...run, usage: { ...run.usage, ms: Math.round(Duration.toMillis(took)) } })),
  )
}
