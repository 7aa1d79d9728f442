import { symlinkSync, truncateSync } from "node:fs"
import { join } from "node:path"
import which from "which"
import { expect, test } from "vitest"
import { openRepo, scratch } from "../support/repo.ts"
import { sampleProject } from "../support/sample.ts"

/** A PATH with git and a shell, and no agent or sandbox. */
const barePath = () => {
  const folder = scratch()
  for (const name of ["git", "sh"]) symlinkSync(which.sync(name), join(folder, name))
  return { PATH: folder }
}

const expectError = ({ code, stderr, json }, exitCode, message) => {
  expect([code, json().error.exit_code]).toEqual([exitCode, exitCode])
  expect(stderr).toMatch(message)
  expect(stderr).not.toMatch(/^\s+at /m)
}

test.each(["init", "run", "plan", "status"])("%s outside a repository says so", async (command) =>
  expectError(await openRepo(scratch()).school([command, "--json"]), 2, /not in a git checkout[^]*git init/),
)

test.each(["init", "run", "plan"])("%s in a repository with no commits says so", async (command) => {
  const repo = openRepo(scratch())
  repo.git("init", "-q")
  expectError(await repo.school([command, "--json"]), 2, /no commit/i)
})

test("an unknown key names the nearest known one", async () =>
  expectError(
    await sampleProject({ config: { repair: 1 } }).school(["run", "--json"]),
    2,
    /config.yaml: unknown key "repair".*"repairs"/,
  ))

test("a config that is misnamed or too large is never passed over", async () => {
  const repo = sampleProject()
  truncateSync(join(repo.dir, ".school/config.yaml"), 3e9)
  expectError(await repo.school(["run", "--json"]), 2, /config.yaml: it is over 64 kB/)
  repo.write({ ".school/config.yaml": null, ".school/config.yml": "budget: { day_usd: 1 }" })
  expectError(await repo.school(["run", "--json"]), 2, /config.yml[^]*Rename it/)
})

test("an error cannot move the cursor or command a workflow's runner", async () => {
  const { stderr } = await sampleProject().school(["explain", "\x1b[2J\n::stop ##[stop]"], { GITHUB_ACTIONS: "true" })
  expect(stderr).toContain("stop")
  for (const piece of ["\x1b", "\n::", "##["]) expect(stderr).not.toContain(piece)
})

test("issues past 32 MB in all are left unread", async () => {
  const issues = Object.fromEntries(Array.from({ length: 33 }, (_, n) => [n + 1, "# Large\n".padEnd(1e6, "x")]))
  const { refused } = await sampleProject({ issues }).json("plan", "--max", "1")
  expect(refused).toEqual([{ id: "33", reason: expect.stringContaining("32 MB") }])
})

test("with no agent, run says what to install and stores nothing", async () => {
  const repo = sampleProject({ config: { agents: [] } })
  expectError(await repo.school(["run", "--json"], barePath()), 3, /No coding agent[^]*Install/)
  expect(repo.git("branch", "--list", "school*")).toBe("")
})

test("bad usage exits 2", async () => {
  const repo = sampleProject()
  const cases = [
    [["run", "--max", "many"], /whole number/],
    [["run", "--until", "soon"], /not a time/],
    [["run", "--until", "2020-01-01T06:30"], /not a time to come/],
    [["run", "--issue", "9"], /no ready issue "9"/],
    [["approve", "9"], /no route/],
    [["fix", "1"], /missing required argument/],
    [["runn"], /Did you mean run/],
  ]
  for (const [args, message] of cases) expectError(await repo.school([...args, "--json"]), 2, message)
})

test("a bad or oversized issue is refused with its cause, and the others go on", async () => {
  const repo = sampleProject({ issues: { 1: "---\nlabels: [a\n---\nT", 2: "x".repeat(1_100_000), 3: "", 4: "# Good" } })
  const { results, refused } = await repo.json("run")
  expect(results).toMatchObject([{ issue: "4", state: "accepted" }])
  expect(refused.map(({ reason }) => reason)).toEqual(
    [/1.md: in its front matter/, /2.md: it is over 1 MB/, /3.md: it is empty/].map((cause) =>
      expect.stringMatching(cause),
    ),
  )
})
