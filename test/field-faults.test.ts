import { readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { crewProject, REPORTS, says } from "./support/crews.ts"
import { makeRepo, scratch, writeFiles } from "./support/repo.ts"
import { sampleProject, SOLVES } from "./support/sample.ts"

test("tests that live in a submodule run, and the gate does not pass without them", async () => {
  const tests = makeRepo({
    "all.sh": 'echo 1..1; [ -f src/first.js ] && echo "ok 1 - first" || echo "not ok 1 - first"',
  })
  const repo = sampleProject({ config: { verify: { commands: ["sh run-tests.sh", "sh suite/all.sh"] } } })
  repo.git("config", "--global", "protocol.file.allow", "always")
  repo.git("submodule", "-q", "add", tests.dir, "suite")
  repo.commit({ "test/first.txt": null, "test/other.txt": "", "src/other.js": "" })
  const verify = async (files) => {
    repo.git("checkout", "-q", "--detach", "main")
    repo.commit({ "src/new.js": "", "test/new.txt": "", ...files })
    return repo.school(["verify", "--config", ".school/config.yaml", "--json"])
  }
  expect((await verify({})).json().project_gate).toBe("pass")
  const broken = await verify({ "src/first.js": null })
  expect([broken.code, broken.stdout]).toEqual([1, expect.stringContaining("first")])

  for (const gone of [tests.dir, join(repo.dir, ".git/modules"), join(repo.dir, "suite"), join(repo.home, ".cache")])
    rmSync(gone, { recursive: true })
  const unfetched = await verify({ "src/new.js": "again" })
  expect([unfetched.code, unfetched.stdout]).toEqual([3, expect.stringContaining("suite")])
})

test("a judge's CLI that exits 0 with is_error has not run, even if its text is a pass", async () => {
  const tools = scratch()
  const result = JSON.stringify({ verdict: "PASS", score: 99, findings: [] })
  const verdictWith = async (is_error) => {
    const answer = JSON.stringify({ type: "result", subtype: "success", is_error, result })
    writeFiles(tools, { claude: `#!/bin/sh\ncat >/dev/null\nprintf '%s\\n' '${answer}'\n` })
    const repo = sampleProject({ config: { judges: { cto: { agent: "claude" }, coo: { agent: "claude" } } } })
    const [route] = (await repo.school(["run", "--json"], { PATH: `${tools}:${process.env.PATH}` })).json().results
    return [route.state, route.envelope.judgment.cto_verdict]
  }
  expect(await verdictWith(false)).toEqual(["accepted", "PASS"])
  expect(await verdictWith(true)).toEqual(["retry", "not_run"])
})

test("a crew's record is on the remote before the crew starts, so a runner may vanish", async () => {
  const reads = 'git --git-dir="$(cat "$HOME/remote")" show school-state:data/crew_runs.json > "$HOME/seen"'
  const project = crewProject({
    crew: `${reads}; ${SOLVES}; ${REPORTS}; ${says("done: ok")}`,
    config: { remote: "origin" },
  })
  writeFiles(project.home, { remote: project.git("remote", "get-url", "origin") })
  await project.json("run")
  expect(JSON.parse(readFileSync(join(project.home, "seen"), "utf8"))).toMatchObject([
    { issue: "1", status: "running" },
  ])
})
