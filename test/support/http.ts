import { createServer } from "node:http"
import { text } from "node:stream/consumers"
import { onTestFinished } from "vitest"

/** A JSON server on loopback, for one test. `answer` returns `{ status, body, headers }`. */
export const serveJson = async (answer) => {
  const server = createServer(async (request, response) => {
    const sent = await text(request)
    const { method, headers } = request
    const reply = answer({ method, headers, url: new URL(request.url, url), body: sent ? JSON.parse(sent) : {} })
    const isText = typeof reply.body === "string"
    response.writeHead(reply.status, { "content-type": isText ? "text/plain" : "application/json", ...reply.headers })
    response.end(isText ? reply.body : JSON.stringify(reply.body))
  })
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)))
  const url = `http://127.0.0.1:${(server.address() as { port: number }).port}`
  onTestFinished(() => void server.close().closeAllConnections())
  return url
}
