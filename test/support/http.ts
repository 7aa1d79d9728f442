import { spawnSync } from "node:child_process"
import { createServer, type RequestListener } from "node:http"
import { buffer, text } from "node:stream/consumers"
import { onTestFinished } from "vitest"

/** A server on loopback, for one test. */
const serve = async (listener: RequestListener) => {
  const server = createServer(listener)
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)))
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as { port: number }).port}`
}

/** `answer` returns `{ status, body, headers }`. */
export const serveJson = (answer) =>
  serve(async (request, response) => {
    const sent = await text(request)
    const { method, headers } = request
    const url = new URL(request.url!, `http://${headers.host}`)
    const reply = answer({ method, headers, url, body: sent ? JSON.parse(sent) : {} })
    const isText = typeof reply.body === "string"
    response.writeHead(reply.status, { "content-type": isText ? "text/plain" : "application/json", ...reply.headers })
    response.end(isText ? reply.body : JSON.stringify(reply.body))
  })

/** A bare repository over git's own HTTP protocol, which only this token may read or write. */
export const serveGit = (dir, token) =>
  serve(async (request, response) => {
    const input = await buffer(request)
    if (request.headers.authorization !== `Basic ${btoa(`x-access-token:${token}`)}`)
      return void response.writeHead(401, { "www-authenticate": "Basic" }).end()
    const [PATH_INFO, QUERY_STRING = ""] = request.url!.split("?")
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: dir,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: "school",
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      PATH_INFO,
      QUERY_STRING,
    }
    const { stdout } = spawnSync("git", ["http-backend"], { env, input })
    const end = stdout.indexOf("\r\n\r\n")
    const headers = String(stdout.subarray(0, end))
      .split("\r\n")
      .map((line) => line.split(": "))
    response.writeHead(200, Object.fromEntries(headers)).end(stdout.subarray(end + 4))
  })
