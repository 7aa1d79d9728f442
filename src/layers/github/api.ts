import { retry } from "@octokit/plugin-retry"
import { throttling } from "@octokit/plugin-throttling"
import { Octokit } from "@octokit/rest"
import * as Effect from "effect/Effect"
import * as S from "effect/Schema"
import { Account } from "../../domain/github/resources.ts"
import { redactor } from "../../domain/redaction.ts"
import type { Cache } from "./cache.ts"
import type { Connection } from "./connection.ts"
import { type Refusal, refusalOf, statusOf } from "./failure.ts"

const PAGE_SIZE = 100
const REQUEST_TIMEOUT_MS = 60_000
const LONGEST_WAIT_SECONDS = 60
const LOG_BYTES = 1 << 18

/** The shelf of the cache for what concerns no one issue. */
export const REPOSITORY = "repository"

type Answer<A> = Effect.Effect<A, Refusal>
type Query = Readonly<Record<string, string>>

/** One repository's API. Paths are relative to it. Reads are conditional, and cached on the shelf that they name. */
export interface Api {
  readonly owner: string
  /** The token's own account. An App has none to read. */
  readonly me: Answer<Account>
  readonly one: <A, I>(shelf: string, path: string, schema: S.Schema<A, I>) => Answer<A>
  readonly all: <A, I>(shelf: string, path: string, item: S.Schema<A, I>, query?: Query) => Answer<ReadonlyArray<A>>
  /** A POST is not sent again: one that failed may have taken effect. */
  readonly send: <A, I>(
    method: "POST" | "PATCH" | "DELETE",
    path: string,
    data: object | undefined,
    schema: S.Schema<A, I>,
  ) => Answer<A>
  /** `$owner` and `$name` are given. */
  readonly graphql: <A, I>(query: string, variables: object, schema: S.Schema<A, I>) => Answer<A>
  /** The end of a text of any size. */
  readonly tail: (path: string) => Answer<string>
}

interface Page {
  readonly data: unknown
  readonly headers: { readonly etag?: string | undefined; readonly link?: string | undefined }
}

const makeOctokit = ({ apiUrl, token }: Connection): Octokit => {
  const waitOnce = (seconds: number, _request: unknown, _octokit: unknown, retries: number): boolean =>
    seconds <= LONGEST_WAIT_SECONDS && retries === 0
  const silent = (): void => {}
  return new (Octokit.plugin(retry, throttling))({
    auth: token,
    baseUrl: apiUrl,
    userAgent: "school-core",
    log: { debug: silent, info: silent, warn: silent, error: silent },
    request: {
      fetch: (url: string, init: RequestInit) =>
        fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) }),
    },
    retry: { retries: 2, doNotRetry: [400, 401, 403, 404, 405, 410, 422, 429, 451, 501] },
    // The pauses between writes are a rule of GitHub's own servers.
    throttle: {
      enabled: /\.(?:github|ghe)\.com$/.test(new URL(apiUrl).hostname),
      onRateLimit: waitOnce,
      onSecondaryRateLimit: waitOnce,
    },
  })
}

const NO_PAGE: Page = { data: [], headers: {} }

/**
 * Reads the pages of one list in turn. They are cached by number, since GitHub's links hold cursors that change with
 * the list. A full last page keeps its ETag when a further page appears, so the next is then asked for by number too.
 */
const pagesOf = (
  first: string,
  read: (url: string, key: string) => Promise<Page>,
): ((request: { readonly url: string }) => Promise<Page>) => {
  let [number, guessed] = [0, false]
  return async ({ url }) => {
    const page = await read(url, `${first}&page=${++number}`).catch((cause: unknown) => {
      // Far into a list, GitHub takes no page numbers.
      if (guessed && statusOf(cause) === 422) return NO_PAGE
      throw cause
    })
    const isFull = Array.isArray(page.data) && page.data.length === PAGE_SIZE
    guessed = isFull && page.headers.etag !== undefined && !page.headers.link?.includes('rel="next"')
    return guessed ? { ...page, headers: { link: `<${first}&page=${number + 1}>; rel="next"` } } : page
  }
}

export const makeApi = (connection: Connection, cache: Cache, redact: (text: string) => string): Api => {
  const octokit = makeOctokit(connection)
  const [owner = "", name = ""] = connection.repository.split("/")
  const root = `${connection.apiUrl}/repos/${connection.repository}`
  // A token from `gh` is not in our environment, so the project's redactor knows it only by its shape.
  const withoutToken = redactor({ values: [connection.token] })
  const attempt = <A>(request: () => Promise<A>): Answer<A> =>
    Effect.tryPromise({ try: request, catch: (cause) => refusalOf(cause, (text) => redact(withoutToken(text))) })

  const conditional = async (
    shelf: string,
    url: string,
    slim: (data: unknown) => unknown,
    key = url,
  ): Promise<Page> => {
    const known = (await Effect.runPromise(cache.get(shelf, key))) as Page | undefined
    try {
      const headers = known === undefined ? {} : { "if-none-match": known.headers.etag }
      const answer = await octokit.request({ method: "GET", url, headers })
      const page = { data: slim(answer.data), headers: { etag: answer.headers.etag, link: answer.headers.link } }
      if (page.headers.etag !== undefined) await Effect.runPromise(cache.put(shelf, key, page))
      return page
    } catch (cause) {
      if (known !== undefined && statusOf(cause) === 304) return known
      throw cause
    }
  }

  return {
    owner,
    me: attempt(async () => S.decodeUnknownSync(Account)((await octokit.request("GET /user")).data)),
    one: (shelf, path, schema) =>
      attempt(async () => {
        const decode = S.decodeUnknownSync(schema)
        return decode((await conditional(shelf, root + path, decode)).data)
      }),
    all: (shelf, path, item, query = {}) =>
      attempt(async () => {
        const decode = S.decodeUnknownSync(S.Array(item))
        // Check runs alone come wrapped in an object.
        const slim = (data: unknown): unknown => decode((data as { check_runs?: unknown }).check_runs ?? data)
        const url = `${root}${path}?${new URLSearchParams({ ...query, per_page: String(PAGE_SIZE) }).toString()}`
        const getPage = pagesOf(url, (link, key) => conditional(shelf, link, slim, key))
        const route: unknown = Object.assign(getPage, { endpoint: octokit.request.endpoint })
        return decode(await octokit.paginate(route as string, { method: "GET", url }))
      }),
    send: (method, path, data, schema) =>
      attempt(async () => {
        const request = method === "POST" ? { retries: 0 } : {}
        return S.decodeUnknownSync(schema)((await octokit.request({ method, url: root + path, data, request })).data)
      }),
    graphql: (query, variables, schema) =>
      attempt(async () => S.decodeUnknownSync(schema)(await octokit.graphql(query, { owner, name, ...variables }))),
    tail: (path) =>
      attempt(async () => {
        const request = { parseSuccessResponseBody: false }
        const { data } = await octokit.request({ method: "GET", url: root + path, request })
        let kept = Buffer.alloc(0)
        for await (const chunk of data as AsyncIterable<Uint8Array>)
          kept = Buffer.concat([kept, chunk]).subarray(-LOG_BYTES)
        // The first line may have lost the start of a token, and with it the shape that redaction knows.
        return kept.subarray(kept.length < LOG_BYTES ? 0 : kept.indexOf("\n") + 1).toString()
      }),
  }
}
