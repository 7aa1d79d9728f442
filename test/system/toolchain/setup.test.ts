import * as Effect from "effect/Effect"
import { describe, expect, it } from "vitest"
import { scratch, writeFiles } from "../../support/repo.ts"
import { privateProject, setupContract, TOKEN } from "../../support/setup-contract.ts"
import { manifest, outcomes, toolchainProject } from "../../support/toolchain.ts"

const sandbox = "required"

describe("in bubblewrap", () => setupContract(sandbox, ["npm", "pnpm", "yarn"]))

it("lets vitest write its caches beside read-only packages", async () => {
  const { test } = await privateProject(
    {
      "package.json": manifest({ dependencies: { one: "1.0.0" }, scripts: { test: "vitest" } }),
      "vitest.config.mjs": "export default { test: { globals: true } }",
      "a.test.js": `import one from "one"; it("is one", () => expect(one).toBe(1))`,
    },
    { sandbox },
  )
  const run = await test()
  expect([run.code, outcomes(run)]).toEqual([0, ["pass is one"]])
})

it("shows the checkout under no hidden folder, and still names its files from its root", async () => {
  const { test, shell } = await privateProject(
    {
      "package.json": manifest({ dependencies: { one: "1.0.0" }, scripts: { test: "node --test" } }),
      "a.test.js": `const test = require("node:test")
test("has a plain path", () => require("node:assert").doesNotMatch(__filename + require.resolve("one"), /\\/\\./))
test("fails", () => { throw new Error(__filename) })`,
    },
    { sandbox },
  )
  const run = await test()
  expect(outcomes(run)).toEqual(["fail fails", "pass has a plain path"])
  expect(run.tests.map(({ file }) => file)).toEqual(["a.test.js", "a.test.js"])
  expect(JSON.stringify(run)).not.toContain("/sandbox/")
  // The same folder, as it is outside.
  expect((await shell("pwd -P")).output).toContain("/.cache/school/")
})

it("tells find-cache-dir where it may write", async () => {
  const { shell } = await privateProject(
    { "package.json": manifest({ dependencies: { "find-cache-dir": "1.0.0" } }) },
    { sandbox },
  )
  expect((await shell(`mkdir "$CACHE_DIR/tool" && ls node_modules/.cache`)).output).toBe("tool\n")
})

it.each([
  ["npm", "install --package-lock-only"],
  ["pnpm", "add --lockfile-only"],
])("lets %s add a dependency to the manifest, though node_modules is read-only", async (manager, add) => {
  const files = { "package.json": manifest({ dependencies: { one: "1.0.0" } }) }
  const { shell, registry } = await privateProject(files, {
    sandbox,
    verify: { network: true, setup: [`${manager} install`] },
  })
  const login = `printf '%s\\n' registry=${registry.url} ${registry.url.slice("http:".length)}:_authToken=${TOKEN} > ~/.npmrc`
  expect((await shell(`${login}; ${manager} ${add} two && cat package.json`)).output).toContain(`"two"`)
})

it("shows the node_modules that a command names by absolute path, read-only, and nothing beside it", async () => {
  const folder = scratch()
  const script = `cd ${folder}; ls; touch node_modules/new 2>/dev/null || echo read-only`
  writeFiles(folder, { "node_modules/runner/run.sh": script, "private.txt": "" })
  const verify = { commands: [`sh ${folder}/node_modules/runner/run.sh`] }
  expect((await toolchainProject({ a: "" }, { sandbox, verify }).test()).output).toBe("node_modules\nread-only\n")
})

describe("services", () => {
  const postgres = {
    start: `PATH=$(pg_config --bindir):$PATH; initdb -N -A trust -U postgres "$TMPDIR/db" && exec postgres -D "$TMPDIR/db" -k "$TMPDIR"`,
    ready: "pg_isready",
  }

  it("gives each run its own PostgreSQL", async () => {
    const sql = `psql -At -c "create table t (n int)" -c "insert into t values (1)" -c "select count(*) from t"`
    const test = `require("node:test")("stores a row", () => {
      require("assert").match(require("child_process").execSync(${JSON.stringify(sql)}).toString(), /\\n1\\n$/)
    })`
    const verify = { services: [postgres], env: { PGHOST: "127.0.0.1", PGUSER: "postgres" } }
    const runs = await toolchainProject({ "a.test.js": test }, { sandbox, verify }).prepared((ready) =>
      Effect.replicateEffect(ready.test("node --test"), 2, { concurrency: 2 }),
    )
    expect(runs.map((run) => outcomes(run) ?? run.output)).toEqual([["pass stores a row"], ["pass stores a row"]])
  })

  it("says which one did not start, and why", async () => {
    const verify = { commands: ["echo ran"], services: [{ start: "echo no such port; exit 2", ready: "false" }] }
    const run = await toolchainProject({ a: "" }, { sandbox, verify }).test()
    expect(run).toMatchObject({
      code: 1,
      tests: null,
      output: expect.stringMatching(/^no such port\n.*failed to start/),
    })
  })
})
