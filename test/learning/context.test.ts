import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { describe, expect, it } from "vitest"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { FIRST_POLICY } from "../../src/domain/learning/policy.ts"
import { baseLayer } from "../../src/layers/base.ts"
import { ContextSourcesLive } from "../../src/layers/context/index.ts"
import { RepositoryLive } from "../../src/layers/repository/index.ts"
import { memoryState } from "../../src/layers/test/state.ts"
import { WorkspacesLive } from "../../src/layers/workspaces/index.ts"
import { gatherContext } from "../../src/pipeline/learning/context.ts"
import { ContextSources } from "../../src/services/context.ts"
import { Documents } from "../../src/services/journal.ts"
import { makeRepo, scratch, writeFiles } from "../support/repo.ts"

const TOKEN = `ghp_${"a1B2".repeat(9)}`
const FILES = {
  "AGENTS.md": "Use tabs.\n",
  "src/slug.js": `// ${TOKEN}\nfunction toSlug(title) {\n  return title.toLowerCase()\n}\n`,
  "src/dates.js": "function leapYear() {}\n",
  "logo.png": "slug\0slug",
}
const ISSUE = { title: "toSlug keeps spaces", body: "" }

/** Runs `act` in one process's layers. `tools` are put on PATH. */
const withContext = (repo, act, { tools = {}, context = {} } = {}) => {
  const bin = scratch()
  writeFiles(bin, tools)
  const env = { ...repo.env, PATH: `${bin}:${repo.env.PATH}`, GITHUB_TOKEN: "ours-alone-1" }
  const config = { ...DEFAULT_CONFIG, context: { tokens: 6000, timeout: 100_000, ...context } }
  const layer = ContextSourcesLive.pipe(
    Layer.provideMerge(Layer.mergeAll(RepositoryLive, WorkspacesLive, memoryState)),
    Layer.provideMerge(baseLayer({ cwd: repo.dir, env, config })),
  )
  return Effect.runPromise(Effect.provide(act, [layer, Logger.remove(Logger.defaultLogger)]))
}

const gather = (repo, { issue = ISSUE, cycle = "loop-1" } = {}) =>
  Effect.suspend(() => gatherContext({ issue, base: repo.git("rev-parse", "HEAD"), cycle }, FIRST_POLICY, [])).pipe(
    Effect.map(({ sections, notes }) =>
      Object.fromEntries(
        notes.map((note) => [note.layer, { ...note, text: sections.find(({ layer }) => layer === note.layer)?.text }]),
      ),
    ),
  )

describe("built-in context", () => {
  it("is read from the base commit, redacted, and names a layer that is missing", async () => {
    const repo = makeRepo(FILES)
    repo.write({ "AGENTS.md": "DIRTY", "src/slug.js": "toSlug DIRTY", "src/new.js": "toSlug DIRTY" })
    const layers = await withContext(repo, gather(repo))
    expect(layers).toMatchObject({
      guidance: { text: "AGENTS.md:\nUse tabs." },
      layout: { text: expect.stringContaining("src/dates.js") },
      L0: { sources: ["src/slug.js"], text: expect.stringContaining("// [redacted]\nfunction toSlug") },
      L1: { status: "missing" },
      L2: { status: "empty" },
    })
    expect(JSON.stringify(layers)).not.toContain("DIRTY")
  })

  it("follows the base as it moves, in one process, in the next, and past a damaged index", async () => {
    const filler = Array.from({ length: 80 }, (_, n) => [`src/${n}.js`, `word${n} `.repeat(n * 30)])
    const repo = makeRepo({ ...FILES, ...Object.fromEntries(filler), "huge.txt": "toSlug ".repeat(100_000) })
    const sources = Effect.map(gather(repo), ({ L0 }) => L0.sources)
    const move = Effect.sync(() => repo.commit({ "src/slug.js": null, "src/ü b.js": "toSlug" }))
    expect(await withContext(repo, Effect.all([sources, Effect.zipRight(move, sources)]))).toEqual([
      ["src/slug.js"],
      ["src/ü b.js"],
    ])
    expect(await withContext(repo, sources)).toEqual(["src/ü b.js"])
    const index = readFileSync(join(repo.dir, ".git/school/cache/texts-1.bin"))
    for (const damaged of ["", "damaged", index.subarray(0, index.length - 9)]) {
      repo.write({ ".git/school/cache/texts-1.bin": damaged, ".git/school/cache/paths-1.bin": damaged })
      expect(await withContext(repo, sources)).toEqual(["src/ü b.js"])
    }
  })

  it("finds a huge file by its path, and does not read it", async () => {
    const repo = makeRepo({ "ledger.csv": "1,2\n".repeat(200_000) })
    const { L0 } = await withContext(repo, gather(repo, { issue: { title: "The ledger", body: "" } }))
    expect(L0.text).toBe("ledger.csv (empty, too large, or not text)")
  })

  it("reads the consolidation of its own session, passes over a broken document, and tells an exam of neither", async () => {
    const repo = makeRepo(FILES)
    const act = Effect.gen(function* () {
      const documents = yield* Documents
      yield* documents.put("trajectories/broken.json", { title: 7 })
      yield* documents.put("consolidation/loop-1.json", {
        session_id: "loop-1",
        at: "",
        worked: 1,
        routes: [],
        themes: [],
      })
      return [yield* gather(repo), yield* gather(repo, { cycle: null })]
    })
    expect(await withContext(repo, act)).toMatchObject([
      { L2: { status: "empty" }, L3: { sources: ["loop-1"] } },
      { L3: { sources: [] } },
    ])
  })

  it("goes on without a layer that hangs or throws", async () => {
    const repo = makeRepo(FILES)
    const sources = [
      { layer: "L0", gather: () => Effect.succeed({ passages: [{ source: "a", text: "kept" }], detail: "" }) },
      { layer: "L1", gather: () => Effect.never },
      { layer: "L2", gather: () => JSON.parse("broken") },
    ]
    const layers = await withContext(repo, Effect.provideService(gather(repo), ContextSources, sources), {
      context: { timeout: 200 },
    })
    expect(layers).toMatchObject({ L0: { text: "kept" }, L1: { status: "timeout" }, L2: { status: "failed" } })
  })
})

describe("ccc", () => {
  const answering = (log, ...paths) => {
    const results = paths.map((file_path) => ({
      file_path,
      language: "js",
      content: "leapYear DIRTY",
      start_line: 1,
      end_line: 1,
      score: 0.9,
    }))
    return `#!/bin/sh\nprintf '%s\\n' "$@" "token=$GITHUB_TOKEN" > ${log}\necho '${JSON.stringify({ type: "search", success: true, results })}'\n`
  }

  it("chooses the files, which are then read from the base", async () => {
    const [repo, log] = [makeRepo(FILES), join(scratch(), "log")]
    const issue = { title: "--refresh $(id)", body: TOKEN }
    const { L0 } = await withContext(repo, gather(repo, { issue }), {
      tools: { ccc: answering(log, "untracked.js", "src/dates.js") },
    })
    expect(L0).toMatchObject({ detail: "ccc", text: "src/dates.js, from line 1:\nfunction leapYear() {}" })
    expect(readFileSync(log, "utf8")).toBe("search\n--json\n--limit\n10\n--\n--refresh $(id) [redacted]\ntoken=\n")
  })

  it.each([
    [
      "is not set up",
      "#!/bin/sh\necho 'Error: Not in an initialized project directory.' >&2; exit 1",
      /Not in an initialized/,
    ],
    ["fails", `#!/bin/sh\necho '{"success":false,"results":[],"message":"no index"}'; exit 1`, /no index/],
    ["finds nothing", answering("/dev/null"), /found no file/],
  ])("gives way to the built-in search when it %s", async (_, ccc, said) => {
    const repo = makeRepo(FILES)
    const { L0 } = await withContext(repo, gather(repo), { tools: { ccc } })
    expect(L0).toMatchObject({ sources: ["src/slug.js"], detail: expect.stringMatching(said) })
  })

  it("is not asked in an exam, since its index knows the answer", async () => {
    const [repo, log] = [makeRepo(FILES), join(scratch(), "log")]
    await withContext(repo, gather(repo, { cycle: null }), { tools: { ccc: answering(log, "src/dates.js") } })
    expect(existsSync(log)).toBe(false)
  })
})

describe("Serena", () => {
  const serena = (log) => `#!${process.execPath}
const fs = require("node:fs")
const [command, , project] = process.argv.slice(2)
if (command !== "start-mcp-server") process.exit(2)
fs.mkdirSync(project + "/.serena", { recursive: true })
fs.appendFileSync(${JSON.stringify(log)}, process.pid + "\\n")
const found = [{ name_path: "toSlug", kind: "Function", relative_path: "src/slug.js", body_location: { start_line: 1, end_line: 3 } }]
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line)
  const answer = (result) => console.log(JSON.stringify({ jsonrpc: "2.0", id, result }))
  if (method === "initialize") answer({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "Serena", version: "1" } })
  if (params?.name !== "find_symbol") return
  const known = params.arguments.name_path_pattern === "toSlug"
  answer({ content: [{ type: "text", text: known ? JSON.stringify(found) : "Matched 9>max_matches=4 symbols." }] })
})
`

  it("serves a whole cycle from one server, outside the user's checkout, and ends with it", async () => {
    const [repo, log] = [makeRepo(FILES), join(scratch(), "log")]
    const asking = gather(repo, { issue: { title: "toSlug and `common`", body: "" } })
    const answers = await withContext(repo, Effect.all([asking, asking], { concurrency: 2 }), {
      tools: { serena: serena(log) },
    })
    const text =
      "Function toSlug in src/slug.js, from line 2:\nfunction toSlug(title) {\n  return title.toLowerCase()\n}"
    expect(answers).toMatchObject([{ L1: { text } }, { L1: { text } }])
    expect(repo.git("status", "--porcelain")).toBe("")
    expect(existsSync(join(repo.dir, ".serena"))).toBe(false)
    const pids = readFileSync(log, "utf8").trim().split("\n")
    expect(pids).toHaveLength(1)
    expect(() => process.kill(Number(pids[0]), 0)).toThrow(/ESRCH/)
  })

  it.each([
    ["dies", "exit 1", {}, "failed"],
    ["hangs", "sleep 300", { timeout: 2000 }, "timeout"],
  ])("is reported when it %s", async (_, script, context, status) => {
    const repo = makeRepo(FILES)
    const { L1 } = await withContext(repo, gather(repo), { tools: { serena: `#!/bin/sh\n${script}` }, context })
    expect(L1.status).toBe(status)
  })
})
