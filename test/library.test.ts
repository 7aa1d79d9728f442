import { execFile } from "node:child_process"
import { resolve } from "node:path"
import { promisify } from "node:util"
import { rolldown } from "rolldown"
import { expect, test } from "vitest"
import { BadInput, createSchool } from "../src/index.ts"
import { sampleProject, SOLVES } from "./support/sample.ts"

const exec = promisify(execFile)

// The examples import the package by its name, so they run against what ships.
const runExample = async (name, { dir, env }) =>
  (await exec(resolve("node_modules/.bin/tsx"), [resolve("examples", name)], { cwd: dir, env })).stdout

test("the example of the Promise facade runs a cycle", async () => {
  expect(await runExample("promises.ts", sampleProject())).toBe("1 accepted school/issue-1\n")
})

test("the example of a swapped service fails a large change", async () => {
  const agent = `${SOLVES}; if [ $SCHOOL_ISSUE = 2 ]; then for n in 1 2 3 4 5 6 7 8 9; do echo > src/more$n.js; done; fi`
  const repo = sampleProject({ agent, issues: { 1: "# Small", 2: "# Large" }, config: { repairs: 0 } })
  expect(await runExample("own-judge.ts", repo)).toBe("1 accepted PASS\n2 retry FAIL\n")
})

test("the example of a property test holds", async () => {
  expect(await runExample("property-test.ts", sampleProject())).toBe("The property holds.\n")
})

test("the facade dispatches, verifies, and rejects with our own errors", async () => {
  const repo = sampleProject()
  const school = createSchool({ cwd: repo.dir, env: repo.env })
  const { ending, commit } = await school.dispatch({ id: "x" })
  expect([ending, repo.git("diff", "--name-only", "main", commit)]).toEqual(["done", "src/fx.js\ntest/fx.txt"])
  await expect(school.explain("x")).rejects.toBeInstanceOf(BadInput)
  await school.close()
  const gate = createSchool({
    cwd: repo.dir,
    env: repo.env,
    config: { sandbox: "off", verify: { commands: ["sh run-tests.sh"] } },
  })
  expect((await gate.verify({ ref: commit })).project_gate).toBe("pass")
})

test("the pure core imports nothing from Node", async () => {
  const { output } = await (
    await rolldown({ input: "dist/lib/domain.js", external: /^node:/, treeshake: false })
  ).generate()
  expect(output.flatMap(({ imports }) => imports)).toEqual([])
})
