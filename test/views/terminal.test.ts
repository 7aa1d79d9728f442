import { beforeAll, describe, expect, it } from "vitest"
import { widthOf } from "../../src/cli/render/terminal.ts"
import { addRemote, makeRepo, openRepo, scratch } from "../support/repo.ts"
import { seedRoutes } from "../support/seed.ts"
import { routeOf, storeRoutes, STORY_NAMES } from "../support/stories.ts"

const HOSTILE =
  "\u001b]0;owned\u0007\u001b[31m`x` $(y) @everyone 日本語の題名がとても長い場合でも八十桁に収まるようにする\nforged line"
const HOUR = 3_600_000

const repo = makeRepo()
beforeAll(async () => {
  await seedRoutes(repo, 25)
  await storeRoutes(repo, [
    ...STORY_NAMES.map((story) => routeOf(story)),
    routeOf("failed", { issue: "again", at: Date.now() - 9 * HOUR }),
    routeOf("accepted", { issue: "again", generation: 2, at: Date.now() - 0.2 * HOUR }),
    routeOf("moved", { issue: "a $(b)", title: HOSTILE }),
  ])
  repo.write({ ".git/school/runs/report-r1/report.md": `# Findings\n\u001b[2JUse a queue. ghp_${"a1".repeat(18)}` })
})

const widest = (text) => Math.max(...text.split("\n").map(widthOf))
const unwrapped = (text) => text.replace(/\s+/g, " ")

describe("school status", () => {
  it("shows every open route and the last 20 that ended, with what needs a person first", async () => {
    const { code, stdout } = await repo.school(["status"])
    expect(code).toBe(0)
    expect(stdout.match(/^\w[\w ]+ \(\d+\)$/gm)).toEqual([
      "Needs you (7)",
      "Ready to merge (3)",
      "Failed (3)",
      "In progress (2)",
      "Closed (17)",
    ])
    expect(stdout).toContain("has 9 older routes")
    expect(unwrapped(stdout)).toContain("Has a question: Should a refund in another currency")
    expect(stdout).toContain("$ school approve 'a $(b)'")
    expect(stdout).not.toContain("school retry again")
    expect(stdout).not.toMatch(/[^\P{Cc}\n]|^forged/mu)
    expect(widest(stdout)).toBeLessThanOrEqual(80)
  })

  it("prints every route with --json, newest first", async () => {
    const { routes } = (await repo.school(["status", "--json"])).json()
    expect(routes).toHaveLength(25 + STORY_NAMES.length + 3)
    expect(routes[0]).toMatchObject({
      issue: "again",
      state: "accepted",
      attempt: 1,
      envelope: { schema_version: "1.0" },
    })
    expect(routes.at(-1).issue).toMatch(/^seed-[1-5]$/)
  })

  it("is coloured only when that is asked for, and NO_COLOR has the last word", async () => {
    expect((await repo.school(["status"], { FORCE_COLOR: "1" })).stdout).toContain("\u001b[33m")
    expect((await repo.school(["status"], { CI: "true", TERM: "xterm" })).stdout).not.toContain("\u001b")
    expect((await repo.school(["status"], { FORCE_COLOR: "1", NO_COLOR: "1" })).stdout).not.toContain("\u001b")
  })

  it("says how to begin in a new repository, and writes nothing", async () => {
    const fresh = makeRepo()
    expect((await fresh.school(["status"])).stdout).toContain("school run")
    expect((await fresh.school(["status", "--json"])).json()).toEqual({ routes: [] })
    expect(fresh.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main")
  })

  it("takes in another runner's routes, and says so when it cannot", async () => {
    const runner = makeRepo()
    const laptop = addRemote(runner).clone()
    laptop.configure({ remote: "origin" })
    await storeRoutes(runner, [routeOf("accepted")], { remote: "origin" })
    expect((await laptop.school(["status"])).stdout).toContain(
      "git fetch origin && git merge origin/school/issue-accepted",
    )
    laptop.git("remote", "set-url", "origin", scratch())
    expect(await laptop.school(["status"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("Ready to merge (1)"),
      stderr: expect.stringContaining("as last fetched"),
    })
  })
})

describe("school explain", () => {
  it.each([
    [
      "repaired",
      [
        "Admission its score of 68",
        "Context L0 1840 tokens: src/money.ts",
        "Round 1: claude through firstmate",
        "Agent timed out",
        "fell back (timeout), torn down",
        "candidate failed",
        "expected 2.34",
        "Round 3",
        "Entire 1 finding",
        "CTO PASS 88",
        "$2.00",
        "$ git merge school/issue-repaired",
      ],
    ],
    ["question", ["Has a question: Should a refund", "? Gate not run", '$ school fix question "your answer"']],
    ["unverified", ["? Gate unavailable", "? candidate skipped", "? Entire skipped"]],
    ["report", ["| Use a queue. [redacted]", "$ school approve report"]],
    ["a $(b)", ["`x` $(y) @everyone 日本語", '| + expect(dueDate("2026-03-07")).toBe("2026-03-09")']],
  ])("tells the story of %s in 80 columns", async (id, parts) => {
    const { stdout } = await repo.school(["explain", id])
    for (const part of parts) expect(unwrapped(stdout)).toContain(part)
    expect(stdout).not.toMatch(/[^\P{Cc}\n]/u)
    expect(widest(stdout)).toBeLessThanOrEqual(80)
  })

  it("takes an issue's newest route, and an older one by its own id", async () => {
    expect((await repo.school(["explain", "again", "--json"])).json().envelope.route_id).toBe("route-again+2")
    expect((await repo.school(["explain", "route-again", "--json"])).json().state).toBe("failed")
  })

  it("names the nearest id when it knows none", async () =>
    expect(await repo.school(["explain", "questoin"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('"question"'),
    }))
})

describe("completion", () => {
  const offers = async (where, ...words) =>
    (await where.school(["complete", "--", ...words])).stdout
      .split("\n")
      .slice(0, -2)
      .map((line) => line.split("\t")[0])

  it("offers commands, options and the ids that are safe for a shell", async () => {
    expect(await offers(repo, "expl")).toEqual(["explain"])
    expect(await offers(repo, "board", "--s")).toEqual(["--serve"])
    expect(await offers(repo, "explain", "a")).toEqual(["again", "accepted"])
    expect(await offers(openRepo(scratch()), "explain", "")).toEqual([])
  })
})
