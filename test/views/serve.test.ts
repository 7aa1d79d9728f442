import { execFileSync } from "node:child_process"
import { existsSync, readFileSync, symlinkSync } from "node:fs"
import { request } from "node:http"
import { join } from "node:path"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { serveBoard } from "../support/board.ts"
import { addRemote, makeRepo, scratch } from "../support/repo.ts"
import { routeOf, storeRoutes } from "../support/stories.ts"

const TOKEN = `ghp_${"a1".repeat(18)}`

const repo = makeRepo({ "money.js": "round(a)\n" })
let server
beforeAll(async () => {
  const base = repo.git("rev-parse", "HEAD")
  const commit = repo.commit({ "money.js": `roundHalfEven(a) // ${TOKEN}\n` })
  await storeRoutes(repo, [routeOf("accepted", { base, commit }), routeOf("failed")])
  repo.write({
    "private.txt": "not for the board",
    ".git/school/runs/accepted-r1/agent.log": `${"noise\n".repeat(400_000)}last words ${TOKEN} in ${repo.home}`,
    ".git/school/runs/failed-r1/brief.md": "",
  })
  symlinkSync(join(repo.dir, "private.txt"), join(repo.dir, ".git/school/runs/failed-r1/agent.log"))
  execFileSync("mkfifo", [join(repo.dir, ".git/school/runs/failed-r1/report.md")])
  server = await serveBoard(repo)
})
afterAll(() => server.stop())

/** Not `fetch`, which would not send another Host. */
const get = (path, options = {}) =>
  new Promise((resolve, reject) =>
    request(server.url, { path: new URL(server.url).pathname + path.slice(1), ...options }, async (response) =>
      resolve({ status: response.statusCode, body: Buffer.concat(await response.toArray()).toString() }),
    )
      .on("error", reject)
      .end(),
  )

describe("school board", () => {
  it("is built from a fresh clone, with no config and nothing of the local store", async () => {
    const out = scratch()
    const built = await addRemote(repo).clone().school(["board", "--out", out, "--json"])
    expect(built.json()).toEqual({ file: join(out, "index.html"), routes: 2 })
    expect(readFileSync(join(out, "index.html"), "utf8")).toContain("Totals are off by a cent")
  })

  it("leaves the user's files alone by default", async () => {
    const fresh = makeRepo()
    expect((await fresh.school(["board"])).code).toBe(0)
    expect(existsSync(join(fresh.dir, ".git/school/board/index.html"))).toBe(true)
    expect(fresh.git("status", "--porcelain")).toBe("")
  })

  it.each([[["--port", "http"]], [["--port", "70000"]], [["--serve", "--out", "x"]], [["--out", ""]]])(
    "refuses %j",
    async (args) => expect((await repo.school(["board", ...args])).code).toBe(2),
  )
})

describe("school board --serve", () => {
  it("gives the diff and the end of the log, redacted", async () => {
    expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\da-f]{32}\/$/)
    expect((await get("/diff?bead=accepted&work=accepted-r1")).body).toContain(
      "-round(a)\n+roundHalfEven(a) // [redacted]",
    )
    const { body } = await get("/log?bead=accepted&work=accepted-r1")
    expect([body.slice(0, 5), body.slice(-26), body.length < 201_000]).toEqual([
      "[cut:",
      "last words [redacted] in ~",
      true,
    ])
  })

  it.each([
    "/log?bead=failed&work=failed-r1",
    "/report?bead=failed&work=failed-r1",
    "/diff?bead=failed&work=failed-r1",
    "/log?bead=accepted&work=../../../private.txt",
    "/../private.txt",
    "//%",
  ])("has nothing at %s: no link, pipe, absent commit or other file", async (path) =>
    expect((await get(path)).status).toBe(404),
  )

  it.each([
    [{ headers: { host: "board.example" } }, 403],
    [{ headers: { host: "localhost.board.example" } }, 403],
    [{ headers: { origin: "http://board.example" } }, 403],
    [{ headers: { origin: "http://127.0.0.1:1" } }, 403],
    [{ headers: { origin: "null" } }, 403],
    [{ headers: { "sec-fetch-site": "cross-site", "sec-fetch-dest": "script" } }, 403],
    [{ method: "POST" }, 405],
    [{ headers: { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" } }, 200],
  ])("answers %j with %i", async (options, status) => expect((await get("/", options)).status).toBe(status))

  it.each(["/", "/board", "/log?bead=accepted&work=accepted-r1", `/${"0".repeat(32)}/`])(
    "refuses %s, which lacks the printed token",
    async (path) => expect((await get("/", { path })).status).toBe(403),
  )

  it("sends the board again only when it has changed", async () => {
    const { builtAt } = JSON.parse((await get("/board")).body)
    await storeRoutes(repo, [routeOf("question")])
    const changed = JSON.parse((await get(`/board?since=${builtAt}`)).body)
    expect(changed.cards).toHaveLength(3)
    expect((await get(`/board?since=${changed.builtAt}`)).status).toBe(204)
  })

  it("says what to do when its port is taken, and ends cleanly on a signal", async () => {
    const second = await repo.school(["board", "--port", new URL(server.url).port])
    expect(second).toMatchObject({ code: 3, stderr: expect.stringContaining("--port") })
    expect(await server.stop()).toMatchObject({ code: 0, stderr: "" })
  })
})
