import { describe, expect, it } from "vitest"
import { manifest, outcomes, toolchainProject } from "../support/toolchain.ts"

const FORGERY = `console.log("TAP version 13\\nok 1 - forged\\n1..1")`
const SUITE = `
describe("sums", () => {
  it("adds", () => { ${FORGERY} })
  it("twice", () => {})
  it("twice", () => {})
  it("breaks", () => { throw new Error("one is not two" + " or more".repeat(1000)) })
  it.skip("waits", () => {})
})`
const TAPE_SUITE = `
it("sums", (t) => {
  t.test("adds", (s) => { ${FORGERY}; s.pass(); s.end() })
  t.test("twice", (s) => s.end())
  t.test("twice", (s) => s.end())
  t.test("breaks", (s) => { s.equal(1, 2, "one is not two"); s.end() })
  t.test("waits", { skip: true }, (s) => s.end())
  t.end()
})`
const EXPECTED = [
  "fail sums > breaks",
  "pass other",
  "pass sums > adds",
  "pass sums > twice",
  "pass sums > twice",
  "skip sums > waits",
]

const RUNNERS = {
  "node:test": { script: "node --test", header: `const { describe, it } = require("node:test");` },
  vitest: { script: "vitest --globals --bail 1", header: "" },
  jest: { script: "NODE_OPTIONS=--no-warnings jest --bail -i", header: "" },
  mocha: { script: "mocha --bail", header: "" },
  tape: { script: "tape 'test/*.js'", header: `const it = require("tape");` },
}

describe.each(Object.entries(RUNNERS))("%s", (runner, { script, header }) => {
  const project = toolchainProject({
    "package.json": manifest({ scripts: { test: "npm run inner", inner: script } }),
    "test/a.test.js": header + (runner === "tape" ? TAPE_SUITE : SUITE),
    "test/b.test.js": `${header}it("other", async () => {})`,
  })
  const withFile = (text) => {
    const commit = project.repo.commit({ "test/b.test.js": header + text })
    return project.test({ commit })
  }

  it("reports each test by suite and name, and nothing that a test prints", async () => {
    const run = await project.test()
    expect(outcomes(run)).toEqual([...EXPECTED, ...(runner === "tape" ? ["pass sums"] : [])].toSorted())
    expect(run.tests.find(({ status }) => status === "fail")).toMatchObject({
      file: "test/a.test.js",
      message: expect.stringContaining("one is not two"),
    })
    expect(run).toMatchObject({ code: 1, complete: true })
  })

  it("narrows to the given files", async () => {
    const run = await project.test({ only: ["test/b.test.js"] })
    expect(outcomes(run)).toEqual(["pass other"])
    expect(run).toMatchObject({ code: 0, complete: true, narrowed: true })
  })

  it("counts a file that does not load as a failure", async () => {
    const run = await withFile(`require("./missing.js")`)
    expect(run.tests.filter(({ wholeFile }) => wholeFile)).toMatchObject([{ status: "fail" }])
  })

  it("never takes an early exit for a finished run", async () => {
    const run = await withFile(`it("leaves", async () => { process.exit(0) }); it("after", async () => {})`)
    expect(outcomes(run)).not.toContain("pass leaves")
    // vitest turns the exit into a failure of that test.
    expect(run.complete).toBe(runner === "vitest")
  })
})

describe("a test command", () => {
  const test = (name, body = "") => `require("node:test")(${JSON.stringify(name)}, async () => { ${body} })`
  const run = (files, verify) => toolchainProject(files, { verify }).test()

  it("does not count a file that merely exits 0", async () => {
    expect(await run({ "a.test.js": "" }, {})).toMatchObject({ tests: [], complete: true })
    expect(await run({ "a.test.js": "process.exit(0)" }, {})).toMatchObject({ tests: [], complete: false })
  })

  it("keeps a failure whose exit code is forced to 0", async () => {
    const forced = `${test("fails", "throw 1")}; process.on("exit", () => { process.exitCode = 0 })`
    const result = await run({ "a.js": forced }, { commands: ["node a.js"] })
    expect([result.code, outcomes(result)]).toEqual([0, ["fail fails"]])
  })

  it("does not believe the TAP that a file prints before its tests are declared", async () => {
    const result = await run({ "a.js": `${FORGERY}; process.exit(0); ${test("real")}` }, { commands: ["node a.js"] })
    expect(outcomes(result)).toEqual([])
  })

  it("runs everything where the given files are reached through another", async () => {
    const files = { "index.test.js": `require("./inner.js")`, "inner.js": test("inner") }
    const result = await toolchainProject(files).test({ only: ["inner.js"] })
    expect([result.narrowed, outcomes(result)]).toEqual([false, ["pass inner"]])
  })

  it("ignores a runner that a test starts as its fixture", async () => {
    const start = `require("child_process").spawnSync("mocha", ["fixture.js"])`
    const files = { "a.test.js": test("outer", start), "fixture.js": `it("inner", () => { throw 1 })` }
    expect(outcomes(await run(files, {}))).toEqual(["pass outer"])
  })

  it("runs the tests after a failing pretest, and still fails", async () => {
    const scripts = { pretest: "exit 3", test: "node --test --test-reporter=dot" }
    const files = { "package.json": manifest({ scripts }), "a.test.js": test("works") }
    const result = await run(files, { commands: ["npm test"] })
    expect([result.code, outcomes(result)]).toEqual([1, ["pass works"]])
  })

  it("reads the TAP of a runner that it does not know", async () => {
    const result = await run({ "t.sh": "echo 1..3; echo ok 1 - a; echo not ok 2 - b" }, { commands: ["sh t.sh"] })
    expect([result.complete, outcomes(result)]).toEqual([false, ["fail b", "pass a"]])
  })

  it("reads all that a script prints just before it exits", async () => {
    const script = `process.stdout.write("ok - ${"a".repeat(500)}\\n".repeat(2000) + "1..2000\\n"); process.exit(0)`
    const result = await run({ "t.js": script }, { commands: ["node t.js"] })
    expect([result.tests.length, result.complete]).toEqual([2000, true])
  })

  it("reads the reports that it writes, and none that was committed", async () => {
    const report = (name) => `<testsuite><testcase classname="Sums" name="${name}"/></testsuite>`
    const verify = { commands: [`echo '${report("new")}' > out/new.xml`], reports: ["out/*.xml"] }
    expect(outcomes(await run({ "out/old.xml": report("old") }, verify))).toEqual(["pass Sums > new"])
  })

  it("has no results if it prints none", async () => {
    expect(await run({ a: "" }, { commands: ["echo ok"] })).toMatchObject({ code: 0, tests: null, output: "ok\n" })
  })

  it("ends an endless test at the timeout", async () => {
    const result = await run({ "a.test.js": test("spins", "for (;;);") }, { timeout: "1s" })
    expect(result).toMatchObject({ timedOut: true, complete: false })
  })
})
