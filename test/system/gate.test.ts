import { execFileSync, spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { describe, expect, test } from "vitest"
import { parse } from "yaml"
import { hostEnv, openProject } from "../../bench/gate/cases.ts"
import { abandonedChild, endlessTest, floodingTest, reached } from "../../bench/gate/limits.ts"
import { testQuickCases } from "../support/gate.ts"
import { scratch, writeFiles } from "../support/repo.ts"

testQuickCases({ python: null, go: null, rust: null })

describe("code under test", () => {
  test("reaches no server, variable or file of the caller's", async () => {
    expect(await reached("off")).toEqual(["server", "home file", "user's checkout"])
    expect(await reached("required")).toEqual([])
  })

  test("is ended if it never ends", async () => {
    expect((await endlessTest()).gate.findings).toMatchObject([{ kind: "timeout" }])
  })

  test("may print more than our memory holds", async () => {
    const { answer, mib } = await floodingTest(250)
    expect(answer).toBe("pass")
    expect(mib).toBeLessThan(200)
  })

  test("leaves no child behind", async () => {
    expect(await abandonedChild()).toMatchObject({ answer: "pass", alive: false })
  })
})

test("a slow suite's proof runs only the new test, on both sides", async () => {
  const slow = {
    "test/slow.test.js": 'require("node:test").test("waits", () => new Promise((done) => setTimeout(done, 1600)))\n',
  }
  const needsItsNeighbour = {
    "test/clamp.test.js": { replace: ["math.clamp(12, 0, 9), 9", 'require("fs").existsSync("ran"), true'] },
  }
  const marks = {
    "test/a.test.js": 'require("node:test").test("marks", () => require("fs").writeFileSync("ran", ""))\n',
  }
  const project = openProject("node", { verify: { commands: ["node --test --test-concurrency=1"] } })
  expect((await project.verifyCase({ base: [slow], change: ["fix", "proof"] })).answer).toBe("pass")
  const { gate } = await project.verifyCase({ base: [slow, marks], change: ["fix", "proof", needsItsNeighbour] })
  expect(gate.findings).toMatchObject([{ kind: "unproven" }])
})

describe("the Action", () => {
  const action = readFileSync("action.yml", "utf8")

  test("fits the workflow in the docs", () => {
    const [, workflow] = /```yaml\n(name: Gate[^]*?)```/.exec(readFileSync("docs/gate.md", "utf8"))
    const folder = scratch()
    const local = workflow.replace(/uses: \S*school-core\S*/, "uses: ./school")
    writeFiles(folder, { ".github/workflows/gate.yml": local, "school/action.yml": action })
    execFileSync("git", ["init", "-q", folder])
    expect(spawnSync("actionlint", { cwd: folder, encoding: "utf8" })).toMatchObject({ status: 0, stdout: "" })
  })

  test.each([
    ["success", 0, 0, ["fix", "proof"]],
    ["neutral", 0, 0, ["fix"]],
    ["neutral", 1, 1, ["fix"]],
    ["failure", 0, 1, ["regress"]],
  ])("posts %s, and if gh exits %i the job exits %i", (conclusion, ghExit, jobExit, change) => {
    const { repo, commitCase } = openProject("node")
    const { base, commit } = commitCase({ change })
    // The checkout may be a merge with newer work, or the base itself.
    repo.git("checkout", "-q", base)
    const folder = scratch()
    writeFiles(folder, {
      gh: `#!/bin/sh\necho "$GH_HOST $GH_ENTERPRISE_TOKEN $*" > "$0.args"\nexit ${ghExit}\n`,
      summary: "",
    })
    const env = {
      ...hostEnv,
      PATH: `${folder}:${hostEnv.PATH}`,
      GITHUB_ACTION_PATH: resolve("."),
      GITHUB_OUTPUT: join(folder, "output"),
      GITHUB_STEP_SUMMARY: join(folder, "summary"),
      GITHUB_SERVER_URL: "https://code.example",
      GH_TOKEN: "dummy",
      BASE: base,
      HEAD_SHA: commit,
      LABELS: "$(touch ran),--help",
    }
    const { status } = spawnSync("bash", ["-eo", "pipefail", "-c", parse(action).runs.steps.at(-1).run], {
      cwd: repo.dir,
      env,
    })
    expect(status).toBe(jobExit)
    expect(readFileSync(join(folder, "gh.args"), "utf8")).toMatch(
      new RegExp(`^code.example dummy api .* head_sha=${commit} -f conclusion=${conclusion}`),
    )
    expect(readFileSync(join(folder, "summary"), "utf8")).toContain("## Gate")
    expect(repo.git("status", "--porcelain")).toBe("")
  })
})
