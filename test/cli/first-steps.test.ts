import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { parse } from "yaml"
import { makeRepo, openRepo, scratch, writeFiles } from "../support/repo.ts"

test("the demo accepts one fix, repairs one and refuses one, and says that it is a replay", async () => {
  const { code, json, stderr } = await openRepo(scratch()).school(["demo", "--json"])
  const rounds = ({ transitions }) => transitions.filter(({ to }) => to === "dispatched").length
  expect(json().results.map((route) => [route.state, rounds(route), route.gate.project_gate])).toEqual([
    ["accepted", 1, "pass"],
    ["accepted", 2, "pass"],
    ["failed", 4, "fail"],
  ])
  expect([code, json().replayed]).toEqual([0, true])
  expect(stderr).toContain("replays")
})

const PROJECT = {
  "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
  "a.test.mjs":
    'import { test } from "node:test"\ntest("works", () => {})\ntest("is broken", () => { throw new Error("no") })\n',
}

test("init writes what it detects, from any folder of the repository", async () => {
  const repo = makeRepo({ ...PROJECT, "lib/index.js": "" })
  const tools = scratch()
  writeFiles(tools, { claude: "#!/bin/sh\nexit 1\n" })
  const { code } = await openRepo(join(repo.dir, "lib")).school(["init", "--no-baseline"], {
    PATH: `${tools}:${process.env.PATH}`,
  })
  expect(code).toBe(0)
  expect(parse(readFileSync(join(repo.dir, ".school/config.yaml"), "utf8"))).toMatchObject({
    tracker: "local",
    agents: [{ name: "claude" }],
    verify: { commands: ["npm test"] },
  })
  expect((await repo.school(["plan"])).stdout).toContain("Nothing is ready")
})

test("init keeps the user's config, and shows what fails at the baseline", async () => {
  const repo = makeRepo(PROJECT)
  const mine = "# mine\nsandbox:   off\n"
  repo.write({ ".school/config.yaml": mine })
  expect((await repo.school(["init"])).stdout).toMatch(/1 test passed[^]*"is broken" fails/)
  expect(readFileSync(join(repo.dir, ".school/config.yaml"), "utf8")).toBe(mine)
})

test("init --github writes the workflow and names its secrets, and a second init keeps edits", async () => {
  const repo = makeRepo(PROJECT)
  repo.write({ ".school/config.yaml": "# mine\nagents: [claude]\n" })
  const { workflow } = (await repo.school(["init", "--github", "--no-baseline", "--json"])).json()
  expect(workflow.secrets.map(({ name }) => name).join()).toContain("ANTHROPIC_API_KEY")
  expect(readFileSync(join(repo.dir, ".school/config.yaml"), "utf8")).toMatch(/# mine[^]*tracker: github/)
  repo.write({ [workflow.path]: "# edited\n" })
  await repo.school(["init", "--github", "--no-baseline"])
  expect(readFileSync(join(repo.dir, workflow.path), "utf8")).toBe("# edited\n")
})
