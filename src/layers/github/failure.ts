import * as Data from "effect/Data"
import * as Effect from "effect/Effect"
import { bounded, oneLine } from "../../domain/text.ts"
import { describeCause, Unavailable } from "../../services/errors.ts"

/** A request that failed. Callers look at `status`, and what they do not expect becomes `Unavailable`. */
export class Refusal extends Data.TaggedError("Refusal")<{
  /** 0 if there was no answer that we could read. */
  readonly status: number
  readonly said: string
  readonly retryAt?: string | undefined
}> {}

interface HttpFailure {
  readonly name?: string
  readonly status?: number
  readonly response?: { readonly headers?: Readonly<Record<string, string | undefined>> }
  readonly headers?: Readonly<Record<string, string | undefined>>
}

/** GraphQL answers 200 with a list of errors where REST would answer 422. */
export const statusOf = (cause: unknown): number =>
  (cause as HttpFailure).status ?? ((cause as HttpFailure).name === "GraphqlResponseError" ? 422 : 0)

const resetOf = (cause: unknown, now: number): number | undefined => {
  const { response, headers = response?.headers ?? {} } = cause as HttpFailure
  const status = statusOf(cause)
  const saysSo = /rate limit/i.test(describeCause(cause))
  if (status !== 403 && status !== 429 && !saysSo) return undefined
  const [after, reset] = [Number(headers["retry-after"]), Number(headers["x-ratelimit-reset"])]
  if (after > 0) return now + after * 1000
  if (headers["x-ratelimit-remaining"] === "0" && reset > 0) return reset * 1000
  return status === 429 || saysSo ? now + 60_000 : undefined
}

export const refusalOf = (cause: unknown, redact: (text: string) => string): Refusal => {
  const reset = resetOf(cause, Date.now())
  return new Refusal({
    status: statusOf(cause),
    said: bounded(oneLine(redact(describeCause(cause))), 400),
    retryAt: reset === undefined ? undefined : (new Date(reset).toJSON() ?? undefined),
  })
}

const explain = ({ status, said, retryAt }: Refusal): { problem: string; fix: string } => {
  if (retryAt !== undefined)
    return { problem: `GitHub's rate limit is used up until ${retryAt}.`, fix: "The next cycle after that goes on." }
  switch (status) {
    case 401:
      return {
        problem: `GitHub refused the token (401: ${said}).`,
        fix: "Set a valid GITHUB_TOKEN, or run `gh auth login`.",
      }
    case 403:
    case 404:
      return {
        problem: `GitHub refused a request (${status}: ${said}).`,
        fix: "Check the repository's name, and run `school doctor` to check the token's permissions.",
      }
    case 422:
      return {
        problem: `GitHub would not take a change (422: ${said}).`,
        fix: "Mend the cause; the next cycle tries again.",
      }
    default:
      return { problem: `GitHub did not answer as it should (${said}).`, fix: "The next cycle tries again." }
  }
}

export const asOutage = <A, E extends { readonly _tag: string }, R>(
  effect: Effect.Effect<A, E | Refusal, R>,
): Effect.Effect<A, Exclude<E, Refusal> | Unavailable, R> =>
  Effect.mapError(effect, (error) =>
    error instanceof Refusal
      ? new Unavailable({ service: "github", retryAt: error.retryAt, ...explain(error) })
      : (error as Exclude<E, Refusal>),
  )

/** Null if GitHub answers with one of these statuses. A rate limit is never taken for an answer. */
export const nullOn =
  (...statuses: ReadonlyArray<number>) =>
  <A, R>(effect: Effect.Effect<A, Refusal, R>): Effect.Effect<A | null, Refusal, R> =>
    Effect.catchIf(
      effect,
      ({ status, retryAt }) => statuses.includes(status) && retryAt === undefined,
      () => Effect.succeed(null),
    )

/** For what a server may lack or keep from a token, such as GraphQL or check runs, and a cycle can do without. */
export const ifOffered = nullOn(400, 403, 404, 405, 410, 422, 501)

/** Null if it never existed, or was deleted. */
export const unlessGone = nullOn(404, 410)
