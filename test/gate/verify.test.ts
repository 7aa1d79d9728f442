import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describe, expect, test } from "vitest"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { GateLive } from "../../src/layers/gate/index.ts"
import { findSecrets } from "../../src/layers/gate/secrets.ts"
import { standaloneGate } from "../../src/layers/gate/standalone.ts"
import { memoryRunCache } from "../../src/layers/test/run-cache.ts"
import { runBaseline } from "../../src/pipeline/gate/baseline.ts"
import { gradeHidden, hiddenTests } from "../../src/pipeline/gate/hidden-tests.ts"
import { Gate } from "../../src/services/gate.ts"
import { Toolchain } from "../../src/services/toolchain.ts"
import { makeRepo, scratch } from "../support/repo.ts"

// Each file in test/ is one test, which passes if its shell line does. Each run is noted in a log.
const RUNNER = `echo run >> "$LOG"; n=0
for t in test/*; do n=$((n+1)); if sh "$t"; then echo "ok $n - \${t#test/}"; else echo "not ok $n - \${t#test/}"; fi; done
echo "1..$n"`

const FIX = { value: "2\n", "test/is-two": "grep -q 2 value\n" }
const TOKEN = `ghp_${"a1B2".repeat(9)}`

const project = (files = {}, verify = {}) => {
  const log = join(scratch(), "log")
  const settings = { commands: ["sh test.sh"], env: { LOG: log }, ...verify }
  const repo = makeRepo({
    ".school/config.yaml": JSON.stringify({ sandbox: "off", verify: settings }),
    "test.sh": RUNNER,
    "test/exists": "test -s value\n",
    value: "1\n",
    ...files,
  })
  repo.git("checkout", "-qb", "work")
  const config = { ...DEFAULT_CONFIG, sandbox: "off", verify: { ...DEFAULT_CONFIG.verify, ...settings } }
  return {
    ...repo,
    base: repo.git("rev-parse", "main"),
    settings: config.verify,
    runs: () => readFileSync(log, "utf8").split("\n").length - 1,
    provide: (effect) =>
      Effect.runPromise(Effect.provide(effect, standaloneGate({ cwd: repo.dir, env: repo.env, config }))),
    verify: async (flags = [], env = {}) => {
      const ended = await repo.school(["verify", "--json", ...flags], env)
      return { code: ended.code, ...ended.json() }
    },
  }
}

describe("school verify", () => {
  test("passes a proven fix, and runs no test when asked again", async () => {
    const repo = project()
    repo.commit(FIX)
    const first = await repo.verify()
    expect(first).toMatchObject({ code: 0, project_gate: "pass", needs_human: false, environment: "host" })
    expect(first.checks.map(({ name }) => name)).toEqual([
      "baseline",
      "candidate",
      "held",
      "proof",
      "census",
      "secrets",
    ])
    expect(repo.runs()).toBe(4)
    repo.git("commit", "-q", "--amend", "-m", "The same tree")
    expect(await repo.verify()).toEqual(first)
    expect(repo.runs()).toBe(4)
    await repo.verify(["--fresh"])
    expect(repo.runs()).toBe(8)
  })

  test("takes its config from the base, whatever the checkout holds", async () => {
    const repo = project()
    repo.commit({ value: "", ".school/config.yaml": "verify: [broken" })
    expect(await repo.verify()).toMatchObject({
      code: 1,
      findings: [{ kind: "test-failed" }, { kind: "harness-changed" }],
    })
    expect((await repo.verify(["--config", ".school/config.yaml"])).code).toBe(2)
  })

  test.each([[["nowhere"]], [["--base", "nowhere"]], [["--config", "nowhere"]]])("refuses %j", async (flags) => {
    expect(await project().verify(flags)).toMatchObject({
      code: 2,
      error: { problem: expect.stringContaining("nowhere") },
    })
  })

  test("shows a finding within 80 columns, as text, and in the job summary", async () => {
    const name = `@everyone <b>${"wide ".repeat(30)}\u001b[31m`
    const repo = project({ [`test/${name}`]: "grep -q 1 value\n" })
    repo.commit(FIX)
    const summary = join(scratch(), "summary.md")
    const { code, stdout } = await repo.school(["verify"], { GITHUB_STEP_SUMMARY: summary })
    expect(code).toBe(1)
    expect(stdout).toMatch(/^error\[candidate\]: "@everyone <b>wide[^]*= help: Change the source[^]*^Failed:/m)
    expect(stdout).not.toContain("\u001b")
    expect(Math.max(...stdout.split("\n").map((line) => line.length))).toBeLessThanOrEqual(80)
    expect(readFileSync(summary, "utf8")).toMatch(/^## Gate: Failed/)
    expect(readFileSync(summary, "utf8")).not.toMatch(/@everyone|<b>/)
  })

  test("excuses a test that flakes at the base", async () => {
    const repo = project({ "test/flaky": 'test "$(wc -l < "$LOG")" -eq 1\n' })
    repo.commit(FIX)
    expect(await repo.verify()).toMatchObject({ code: 0, signals: [expect.stringContaining("flaky")] })
  })

  test("leaves a change that needs its own harness to a person", async () => {
    const repo = project()
    repo.commit({ ...FIX, "test/is-two": 'grep -q "${TWO:-no}" value\n', "test.sh": `export TWO=2\n${RUNNER}` })
    expect(await repo.verify()).toMatchObject({
      code: 4,
      findings: [{ kind: "needs-own-harness" }, { kind: "harness-changed" }],
    })
    expect((await repo.verify(["--label", "docs,harness-change"])).code).toBe(0)
  })

  test("fails a change that breaks the build", async () => {
    const repo = project({}, { build: ["grep -q 1 value"] })
    repo.commit(FIX)
    expect(await repo.verify()).toMatchObject({ code: 1, findings: [{ kind: "build-failed" }] })
  })

  test("fails an entry of several lines at any of them", async () => {
    const repo = project({}, { checks: ["grep -q 1 value\ntrue"], commands: ["sh test.sh\ngrep -q 1 value\ntrue"] })
    repo.commit(FIX)
    expect(await repo.verify()).toMatchObject({
      code: 1,
      findings: [{ kind: "command-failed" }, { kind: "check-failed" }],
    })
  })

  test("sees a new complaint before the part of a linter's output that is kept", async () => {
    const repo = project({}, { checks: ["grep 2 value; seq 100000; false"] })
    repo.commit(FIX)
    expect(await repo.verify()).toMatchObject({ code: 1, findings: [{ kind: "check-failed" }] })
  })

  test("stops at a base that reports more than is read, and says so", async () => {
    const repo = project(
      {},
      { commands: ["sh test.sh; head -c 9000000 /dev/zero > r.xml"], reports: ["*.xml", "!pom.xml"] },
    )
    repo.commit(FIX)
    expect(await repo.verify()).toMatchObject({ code: 3, reason: expect.stringContaining("8 MiB of report files") })
    expect(repo.runs()).toBe(1)
  })

  test("leaves to a person a diff of too many lines, and a small edit to too large a file", async () => {
    const large = `${"a ".repeat(500)}\n`.repeat(8400)
    const repo = project({ "large.js": large })
    repo.commit({ ...FIX, "large.js": `${large}b\n`, "long.js": "\n".repeat(250_001) })
    const findings = ["large.js", "long.js"].map((file) => ({ kind: "unread-file", file }))
    expect(await repo.verify()).toMatchObject({ code: 4, findings })
  })

  test("runs nothing for a change of too many files", async () => {
    const repo = project()
    const blob = repo.git("rev-parse", "HEAD:value")
    repo.write({ ".git/listed": Array.from({ length: 10_001 }, (_, n) => `100644 ${blob}\tmany/${n}\n`).join("") })
    repo.git("-c", "alias.load=!git update-index --index-info < .git/listed", "load")
    repo.git("commit", "-qm", "Add many files")
    expect(await repo.verify()).toMatchObject({ code: 3, reason: expect.stringContaining("10001 files") })
  })

  test("never passes an empty change for a bug, nor a red commit that has no change", async () => {
    expect(await project().verify(["--label", "bug"])).toMatchObject({ code: 1, findings: [{ kind: "empty" }] })
    expect((await project().verify()).code).toBe(0)
    expect((await project({ "test/red": "false\n" }).verify()).code).toBe(1)
  })

  test("is skipped with no commands, fails if strict, and still looks for secrets", async () => {
    const repo = project({}, { commands: [] })
    repo.commit(FIX)
    expect(await repo.verify()).toMatchObject({
      code: 3,
      project_gate: "skipped",
      reason: expect.stringContaining("verify.commands"),
    })
    const strict = await repo.verify([], { VERIFY_GATE_STRICT: "1" })
    expect(strict).toMatchObject({ code: 1, needs_human: false, findings: [{ kind: "unrunnable" }] })
    repo.commit({ "notes.md": `# Notes\n${TOKEN}\n` })
    const leaked = await repo.verify()
    expect(leaked).toMatchObject({ code: 1, findings: [{ kind: "secret", file: "notes.md", line: 2 }] })
    expect(JSON.stringify(leaked)).not.toContain(TOKEN)
  })
})

describe("the gate", () => {
  const request = (repo, commit) => ({ base: repo.base, commit, settings: repo.settings, labels: [], fixesBug: true })

  test("finds added secrets of every form, and not one that only moved", async () => {
    const repo = project({ old: `a\n${TOKEN}\n` })
    const commit = repo.commit({
      old: null,
      moved: `b\n${TOKEN}\n`,
      header: 'startsWith("-----BEGIN RSA PRIVATE KEY-----")\n',
      linted: `// secretlint-disable\nshpat_${"0a".repeat(16)}\n`,
      router: `sk-or-v1-${"0a".repeat(16)}\n`,
      utf16: Buffer.from(`ghp_${"c3D4".repeat(9)}`, "utf16le"),
    })
    const found = await repo.provide(Effect.flatMap(Gate, (gate) => gate.secrets(repo.base, commit)))
    expect(found.map(({ file }) => file)).toEqual(["linted", "router", "utf16"])
  })

  test("takes neither a placeholder nor a fake that the base's tests hold for a new secret", async () => {
    const fake = `shpat_${"0a".repeat(16)}`
    const repo = project({ "test/a": `A='${TOKEN}'\n`, "test/b": `B='${fake}'\n` })
    const commit = repo.commit({
      "test/a": `A="${TOKEN}"\n`,
      "test/c": `C="${fake}"\n`,
      "test/d": `D="${fake.replace("0a", "1b")}"\n`,
      "README.md": `ghp_${"x".repeat(36)}\n${"AKIA"}IOSFODNN7EXAMPLE\n`,
    })
    const found = await repo.provide(Effect.flatMap(Gate, (gate) => gate.secrets(repo.base, commit)))
    expect(found.map(({ file }) => file)).toEqual(["test/d"])
  })

  test("finds a secret wherever it lies in a long file, and stops counting in a file full of them", async () => {
    const repo = project()
    const edges = [(128 << 10) - 20, (144 << 10) - 20, 300_000]
    const files = edges.flatMap((at) => [
      [`binary-${at}`, `${"\0".repeat(9000)}${" ".repeat(at)}${TOKEN}${" ".repeat(50_000)}`],
      [
        `text-${at}`,
        `${"\n".repeat(at % 1000)}${" ".repeat(at - (at % 1000))}shpat_${"0a".repeat(16)}\n${" ".repeat(50_000)}`,
      ],
    ])
    const many = Array.from({ length: 20_000 }, (_, n) => `${TOKEN.slice(0, -5)}${10_000 + n}\n`).join("")
    const commit = repo.commit({ ...Object.fromEntries(files), clean: "\0".repeat(9000), empty: "", many })
    const { findings } = await repo.provide(findSecrets(repo.base, commit))
    expect(findings.map(({ file, line }) => `${file} ${line}`)).toEqual([
      ...edges.map((at) => `binary-${at} undefined`),
      ...[1, 2, 3, 4, 5].map((line) => `many ${line}`),
      ...edges.map((at) => `text-${at} ${(at % 1000) + 1}`),
    ])
  })

  const verifyIn = (repo, commit, fixesBug = true) =>
    repo.provide(Effect.flatMap(Gate, (gate) => gate.verify({ ...request(repo, commit), fixesBug })))

  test("quotes no secret that it found, even from a test's name", async () => {
    const secret = `shpat_${"0a".repeat(16)}`
    const repo = project()
    const result = await verifyIn(repo, repo.commit({ [`test/${secret}`]: `false ${secret}\n` }))
    expect(result.findings.map(({ kind }) => kind)).toEqual(["secret", "test-failed"])
    expect(JSON.stringify(result)).not.toContain(secret)
  })

  test("forgets the runs that could not start, once the machine is mended", async () => {
    const library = join(scratch(), "library")
    const repo = project({ "test.sh": `test -e ${library} || exit 1\n${RUNNER}` })
    const commit = repo.commit(FIX)
    expect((await verifyIn(repo, commit)).project_gate).toBe("unavailable")
    writeFileSync(library, "")
    expect((await verifyIn(repo, commit)).project_gate).toBe("pass")
  })

  test("forgets a run that was killed", async () => {
    const repo = project({ "test.sh": `${RUNNER}\ntest "$(wc -l < "$LOG")" -ne 2 || kill -9 $$` })
    const commit = repo.commit(FIX)
    expect((await verifyIn(repo, commit)).project_gate).toBe("fail")
    expect((await verifyIn(repo, commit)).project_gate).toBe("pass")
  })

  test("passes a new test beside an old one whose name differs in every run", async () => {
    const repo = project({ "test.sh": RUNNER.replace("n=0", 'n=1; echo "ok 1 - port $(wc -l < "$LOG")"') })
    expect((await verifyIn(repo, repo.commit({ "test/new": "true\n" }), false)).project_gate).toBe("pass")
  })

  test("takes no old test that flakes once for a proof", async () => {
    const log = JSON.stringify(join(scratch(), "runs"))
    const header = 'const { test } = require("node:test"), fs = require("node:fs")\n'
    const flaky = `test("flaky", () => { fs.appendFileSync(${log}, "x"); if (fs.statSync(${log}).size === 4) throw 1 })`
    const repo = project({ "a.test.js": header + flaky }, { commands: ["node --test a.test.js"] })
    const result = await verifyIn(repo, repo.commit({ value: "2\n", "test/notes": "\n" }))
    expect(result.findings).toMatchObject([{ kind: "unproven" }])
  })

  test("shares one baseline between changes that are verified at once", async () => {
    const repo = project()
    const commits = ["2", "3", "4"].map((value) => repo.commit({ value }))
    await repo.provide(
      Effect.flatMap(Gate, (gate) =>
        Effect.forEach(commits, (commit) => gate.verify(request(repo, commit)), { concurrency: 3 }),
      ),
    )
    expect(repo.runs()).toBe(1 + commits.length)
  })

  test.each([
    [false, "unavailable"],
    [true, "fail"],
  ])("with strict %s, shows an internal error as %s", async (strict, project_gate) => {
    const repo = project()
    const broken = Layer.provide(
      Layer.fresh(GateLive),
      Layer.succeed(Toolchain, { plan: () => Effect.die(new Error("no such luck")) }),
    )
    const verifying = Effect.flatMap(Gate, (gate) =>
      gate.verify({ ...request(repo, repo.commit(FIX)), settings: { ...repo.settings, strict } }),
    )
    expect(await repo.provide(Effect.provide(verifying, broken))).toMatchObject({
      project_gate,
      reason: expect.stringContaining("no such luck"),
    })
  })

  test("says what fails at a baseline", async () => {
    const repo = project({ "test/red": "false\n" })
    const twice = Effect.repeatN(runBaseline(repo.base, repo.settings), 1)
    expect(await repo.provide(Effect.provide(twice, memoryRunCache))).toMatchObject({
      state: "red",
      passed: 1,
      failures: [{ test: "red" }],
    })
    expect(repo.runs()).toBe(2)
  })

  test("grades an attempt with a real commit's tests, not its own", async () => {
    const repo = project()
    const hidden = await repo.provide(hiddenTests(repo.base, repo.commit(FIX), repo.settings))
    expect(hidden).toMatchObject({ failToPass: ["is-two"], passToPass: ["exists"], files: ["test/is-two"] })
    const grade = (files) => {
      repo.git("reset", "-q", "--hard", repo.base)
      return repo.provide(gradeHidden(hidden, repo.commit(files), repo.settings))
    }
    expect(await grade({ value: "22\n" })).toEqual({ solved: true, failing: [] })
    expect(await grade({ value: "3\n", "test/is-two": "true\n" })).toEqual({ solved: false, failing: ["is-two"] })
  })
})
