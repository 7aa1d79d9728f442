// The gate's time beside one plain run of the same suite. The tests compute, so overlapping runs compete for cores.
import { execSync } from "node:child_process"
import { makeRepo } from "../../test/support/repo.ts"
import { hostEnv, verify } from "./cases.ts"
import { target } from "./report.ts"

const FILES = 25
const CPU_MS_EACH = 400

const testFile = (name, check) => `
const { test } = require("node:test")
const assert = require("node:assert")
const math = require("../src/math")
test("${name}", () => {
  const spent = ({ user, system }) => user + system
  while (spent(process.cpuUsage()) < ${CPU_MS_EACH * 1000});
  ${check}
})
`
const source = (upper, lower) => `exports.upper = () => ${upper}\nexports.lower = () => ${lower}\n`

export const cost = async () => {
  const tests = Array.from({ length: FILES }, (_, n) => [`test/${n}.test.js`, testFile(`case ${n}`, "assert.ok(math)")])
  const repo = makeRepo({
    "package.json": JSON.stringify({ name: "slow", scripts: { test: "node --test --test-concurrency=1" } }),
    "src/math.js": source(0, 0),
    "test/lower.test.js": testFile("lower", "assert.strictEqual(math.lower(), 1)"),
    ...Object.fromEntries(tests),
  })
  const base = repo.git("rev-parse", "HEAD")
  await verify(repo, base, base)
  const sourceOnly = repo.commit({ "src/math.js": source(0, 1) })
  repo.git("reset", "-q", "--hard", base)
  const withTest = repo.commit({
    "src/math.js": source(1, 1),
    "test/upper.test.js": testFile("upper", "assert.strictEqual(math.upper(), 1)"),
  })

  const started = performance.now()
  execSync("npm test", { cwd: repo.dir, env: hostEnv, stdio: "pipe" })
  const plain = performance.now() - started
  console.log(`  One plain run: ${(plain / 1000).toFixed(1)} s`)
  for (const [what, commit, most] of [
    ["A fix with a new test file", withTest, 2.3],
    ["A fix that touches no test", sourceOnly, 1.2],
    // Less than any one test takes, beside starting the CLI.
    ["The same commit again", withTest, 0.05],
  ] as const) {
    const { answer, ms } = await verify(repo, base, commit)
    target(
      answer === "pass" && ms / plain <= most,
      `${what}: ${answer}, in ${(ms / plain).toFixed(2)} plain runs (target: ${most}).`,
    )
  }
}
