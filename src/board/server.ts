import { randomBytes, timingSafeEqual } from "node:crypto"
import { createServer, type IncomingMessage, type Server } from "node:http"
import type { AddressInfo } from "node:net"
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import type * as Scope from "effect/Scope"
import { type BadInput, Unavailable } from "../services/errors.ts"

const LOOPBACK = "127.0.0.1"
// Any port is allowed, so that the board can be read through a tunnel such as `ssh -L`.
const OWN_HOST = /^(?:127\.0\.0\.1|localhost)(?::\d{1,5})?$/i

const HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": "frame-ancestors 'none'",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "X-Content-Type-Options": "nosniff",
}

export interface Reply {
  readonly status: number
  readonly type: string
  readonly body: string | Uint8Array
}

export const notice = (status: number, body: string): Reply => ({ status, type: "text/plain", body })

const isUnder = (root: string, url: string): boolean => {
  const start = Buffer.from(url).subarray(0, root.length)
  return start.length === root.length && timingSafeEqual(start, Buffer.from(root))
}

/** Another site can reach loopback through the reader's browser: by a name of its own, or by a request to ours. */
const refusalOf = ({ headers, method, url = "" }: IncomingMessage, root: string): Reply | undefined => {
  const { host = "", origin, "sec-fetch-site": site = "none" } = headers
  if (!OWN_HOST.test(host)) return notice(403, `The board answers only to ${LOOPBACK} and localhost.`)
  const followsLink = url === root && headers["sec-fetch-dest"] === "document"
  const foreign =
    (origin !== undefined && origin !== `http://${host}`) || (site !== "none" && site !== "same-origin" && !followsLink)
  if (foreign) return notice(403, "The board answers only to its own page.")
  if (method !== "GET" && method !== "HEAD") return notice(405, "The board is read-only.")
  return isUnder(root, url) ? undefined : notice(403, "Open the address that `school board --serve` printed.")
}

const listen = (server: Server, port: number): Effect.Effect<number, Unavailable> =>
  Effect.async((resume) => {
    server.once("error", (error) =>
      resume(
        new Unavailable({
          service: "board",
          problem: `The board could not listen on port ${port}: ${error.message}.`,
          fix: "Choose another with --port, or leave it out for any free one.",
        }),
      ),
    )
    server.listen(port, LOOPBACK, () => resume(Effect.succeed((server.address() as AddressInfo).port)))
  })

/**
 * Serves on loopback until the scope closes, and gives the address. Port 0 is any free one. Agents and other accounts
 * can reach loopback too, so everything lies under a path that cannot be guessed; `answer` sees the rest of it.
 */
export const serveOnLoopback = <R>(
  port: number,
  answer: (url: URL) => Effect.Effect<Reply, BadInput | Unavailable, R>,
): Effect.Effect<string, Unavailable, R | Scope.Scope> =>
  Effect.gen(function* () {
    const fork = yield* FiberSet.makeRuntime<R>()
    const root = `/${randomBytes(16).toString("hex")}/`
    const reply = (request: IncomingMessage): Effect.Effect<Reply, never, R> => {
      const refusal = refusalOf(request, root)
      if (refusal !== undefined) return Effect.succeed(refusal)
      return Effect.suspend(() => answer(new URL(`http://${LOOPBACK}/${request.url?.slice(root.length) ?? ""}`))).pipe(
        Effect.catchAll(({ message }) => Effect.succeed(notice(503, message))),
        Effect.catchAllDefect((defect) =>
          Effect.as(Effect.logWarning(`The board failed: ${String(defect)}`), notice(500, "The board failed.")),
        ),
      )
    }
    const server = createServer((request, response) =>
      fork(
        Effect.map(reply(request), ({ status, type, body }) =>
          response.writeHead(status, { ...HEADERS, "Content-Type": `${type}; charset=utf-8` }).end(body),
        ),
      ),
    )
    yield* Effect.addFinalizer(() => Effect.sync(() => server.close().closeAllConnections()))
    return `http://${LOOPBACK}:${yield* listen(server, port)}${root}`
  })
