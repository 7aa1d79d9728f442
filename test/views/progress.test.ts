import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as FastCheck from "effect/FastCheck"
import { afterEach, describe, expect, it, vi } from "vitest"
import { logLines } from "../../src/cli/progress/lines.ts"
import { renderCycle, writeJobSummary } from "../../src/cli/render/cycle.ts"
import { fit, terminalOf, widthOf } from "../../src/cli/render/terminal.ts"
import { Project } from "../../src/services/project.ts"
import { scratch } from "../support/repo.ts"
import { routeOf } from "../support/stories.ts"

afterEach(() => vi.unstubAllEnvs())

const wholeLog = (route) => [
  ...logLines({ type: "RouteMoved", route, newEvents: route.events.length }),
  ...logLines({ type: "RouteRested", route }),
]

const cycle = (routes, rest = {}) => ({ cycle: "loop-1", routes, refused: [], waiting: [], stopped: null, ...rest })

describe("the cycle's log", () => {
  it("has Entire's findings and the crew's line", () =>
    expect(wholeLog(routeOf("repaired", { issue: "7" }))).toEqual(
      expect.arrayContaining([
        "[7] Entire: 1 finding",
        "[7] - MEDIUM src/export.ts: An empty ledger is not covered by a test.",
        "[7] Crew fm-k3f9-7: timeout, fell back (timeout), torn down",
      ]),
    ))

  it("tells only what is new", () => {
    const route = routeOf("retrying", { issue: "7" })
    expect(logLines({ type: "RouteMoved", route, newEvents: 0 })).toEqual([])
    expect(logLines({ type: "RouteMoved", route, newEvents: 2 })).toEqual([
      expect.stringContaining("Attempt 1 of 2 failed"),
    ])
  })

  it("gives only the start of a long request", () => {
    const route = routeOf("retrying", { issue: "7" })
    const decision = { id: "d", kind: "fix", by: "a person", text: "x".repeat(20_000) }
    const events = [...route.events, { type: "Decided", at: route.opened.at, decision }]
    expect(logLines({ type: "RouteMoved", route: { ...route, events }, newEvents: 1 })).toEqual([
      `[7] Change asked by a person: ${"x".repeat(199)}…`,
    ])
  })

  it("lets no title forge a line, move the cursor, or command GitHub's runner", () => {
    vi.stubEnv("GITHUB_ACTIONS", "true")
    const title = "a\n::error::b \u001b[2J\u009b2J ##[error]c"
    const stopped = `${"x".repeat(64)} ::stop-commands::now`
    const route = routeOf("failed", { title })
    const text = [...wholeLog(route), renderCycle(cycle([route], { stopped }))].join("\n")
    expect(text).toContain("stop-commands")
    expect(text).not.toMatch(/^\s*::|##\[/m)
    expect(text).not.toMatch(/[^\P{Cc}\n]/u)
  })
})

describe("laying out text", () => {
  const terminal = terminalOf({ isTTY: false })

  it("keeps to its columns in any mixture of scripts", () => {
    const run = FastCheck.tuple(
      FastCheck.constantFrom("a", "Ж", "日", "é", "e\u0301", "—", "🙂", " "),
      FastCheck.nat(40),
    )
    const texts = FastCheck.array(run).map((runs) => runs.map(([letter, times]) => letter.repeat(times)).join(""))
    FastCheck.assert(
      FastCheck.property(texts, FastCheck.integer({ min: 3, max: 70 }), (text, columns) => {
        expect(widthOf(fit(text, columns))).toBe(columns)
        expect(Math.max(...terminal.wrap("  ! ", text).split("\n").map(widthOf))).toBeLessThanOrEqual(80)
      }),
      { seed: 8, numRuns: 300 },
    )
  })

  it("cuts a line of 200,000 letters instead of hanging on it", () =>
    expect(terminal.excerpt("", `${"日".repeat(200_000)}\nend`).replaceAll("\n", "")).toBe(`${"日".repeat(3999)}…end`))
})

describe("the end of a cycle", () => {
  const routes = [routeOf("failed"), routeOf("accepted", { title: "日本語の題名".repeat(20) }), routeOf("question")]
  const rest = {
    refused: [{ id: "big", reason: "it is over 1 MB" }],
    waiting: [{ id: "b", reason: "it depends on a" }],
    stopped: "the day's budget is spent",
  }

  it("puts what needs a person first, in 80 columns", () => {
    const lines = renderCycle(cycle(routes, rest)).split("\n")
    expect(lines.filter((line) => /^\w.*\(1\)$/.test(line))).toEqual(
      ["Needs you", "Ready to merge", "Failed", "Refused", "Waiting"].map((title) => `${title} (1)`),
    )
    expect(lines.at(-1)).toBe("3 issues: 1 for you to decide, 1 ready to merge, 1 failed. Cost so far: $2.62.")
    expect(Math.max(...lines.map(widthOf))).toBe(80)
  })

  it("adds a job summary in which a title stays text", async () => {
    const file = join(scratch(), "summary.md")
    const title = `<img src=x> | [a](b) @everyone ghp_${"a1".repeat(18)}`
    const more = [routeOf("unverified", { title }), routeOf("repaired", { url: "https://example.com/pull/412" })]
    await Effect.runPromise(
      writeJobSummary(cycle([...routes, ...more], rest), { GITHUB_STEP_SUMMARY: file }).pipe(
        Effect.provideService(Project, { remote: "upstream" } as never),
      ),
    )
    const summary = readFileSync(file, "utf8").replaceAll("&nbsp;", " ")
    for (const part of [
      "### Needs you",
      "? Gate: unavailable",
      "school retry unverified",
      "git merge upstream/school/issue-accepted",
      "fell back",
      "(<https://example.com/pull/412>)",
      "budget is spent",
    ])
      expect(summary).toContain(part)
    expect(summary).not.toMatch(/<img|@everyone|ghp_|[^\\]\[a\]/)
  })
})
