import * as FastCheck from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { classify } from "../../src/domain/gate/change.ts"
import { conflictMarkers } from "../../src/domain/gate/checks/candidate.ts"
import { termsOf } from "../../src/domain/gate/evidence.ts"
import { sourceSignals } from "../../src/domain/gate/signals.ts"
import { storable, verdict } from "../../src/domain/gate/verdict.ts"
import { redact } from "../../src/domain/redaction.ts"
import { changeOf, fileChange } from "../support/gate.ts"

const step = (more = {}) => ({
  command: "t",
  code: 0,
  timedOut: false,
  tests: null,
  complete: true,
  output: "",
  ms: 1,
  ...more,
})

/** `"a !b ~c"`: a passes, b fails and c is skipped. `a@f` is in the file f. */
const run = (results, more = {}, checks = []) => {
  const tests = results
    ?.split(" ")
    .filter(Boolean)
    .map((word) => {
      const [name, file] = word.replace(/^[!~]/, "").split("@")
      return { name, file, status: { "!": "fail", "~": "skip" }[word[0]] ?? "pass" }
    })
  return {
    broken: null,
    checks,
    commands: [step({ tests: tests ?? null, code: results?.includes("!") ? 1 : 0, ...more })],
  }
}

const SOURCE = { "src/a.js": ["f(1)\n", "f(2)\n"] }
const NEW_TEST = { "test/new.js": [null, 'test("new", () => assert(f()))\n'] }

const UNDER_TEST = 'if (process.env.NODE_ENV !== "test") start()\n'

const judge = ({ files = { ...SOURCE, ...NEW_TEST }, labels = [], ...runs }) =>
  verdict({
    change: changeOf(files),
    terms: termsOf(labels, false),
    base: [run("old")],
    candidate: run("old new"),
    held: run("old"),
    before: [run("old !new")],
    control: null,
    ...runs,
  })

const answer = (evidence) => {
  const { project_gate, needs_human, findings } = judge(evidence)
  return [needs_human ? "person" : project_gate, ...new Set(findings.map(({ kind }) => kind))].join(" ")
}

const two = (code) => ({ ...run("old"), commands: [...run("old").commands, step({ code })] })
const lint = (output) => [step({ code: 1, output })]
const untested = (base, candidate) => ({ files: SOURCE, base, candidate, held: candidate, before: base })

const unloaded = run("old !test/new.js@test/new.js")
unloaded.commands[0].tests[1].wholeFile = true
const rewriting = (old) => ({
  files: {
    ...SOURCE,
    ...NEW_TEST,
    "test/old.js": [1, 2].map((n) => `test("old", () => {\n  assert(g() > ${n})\n})\n`),
  },
  base: [run(old)],
  candidate: run(`${old} new@test/new.js`),
  held: run(old),
  before: [run(`${old} !new@test/new.js`)],
})

const losingSubtest = (line) => ({
  files: { ...SOURCE, ...NEW_TEST, "a_test.go": [`func TestA() {\n${line}\n}\n`, "func TestA() {\n}\n"] },
  base: [run("TestA TestA/no_secs")],
  candidate: run("TestA new"),
  held: run("!TestA !TestA/no_secs"),
  before: [run("TestA !new")],
})

describe("the verdict", () => {
  test.each([
    ["a proven fix", {}, "pass"],
    ["a broken subtest that its parent no longer makes", losingSubtest("use(v1)"), "person expectation-changed"],
    [
      "a broken subtest whose row is deleted",
      losingSubtest('{"no secs", 1},'),
      "fail regression-hidden expectation-changed",
    ],
    ["a failure under exit code 0", { candidate: run("!old new", { code: 0 }) }, "fail test-failed"],
    ["a bad exit code with no failure", { candidate: run("old new", { code: 1 }) }, "fail command-failed"],
    ["a run that stops early", { candidate: run("old new", { complete: false }) }, "fail command-failed"],
    ["a failure that the base has too", { base: [run("old !red")], candidate: run("old !red new") }, "pass"],
    ["a test that flakes at the base", { base: [run("old b"), run("old !b")], candidate: run("old !b new") }, "pass"],
    [
      "a second failure of one name",
      { base: [run("old b !b")], candidate: run("old !b !b new"), held: null },
      "fail test-failed",
    ],
    [
      "a failure that swaps with its namesake",
      { base: [run("old b@x !b@y")], candidate: run("old !b@x b@y new"), held: null },
      "fail test-failed",
    ],
    [
      "a hidden regression whose namesake already fails",
      { base: [run("old b !b")], candidate: run("old b !b new"), held: run("old !b !b") },
      "fail test-patched",
    ],
    [
      "a new name as proof, beside a command that always crashes",
      untested([two(1)], { ...two(1), commands: [...run("old new").commands, step({ code: 1 })] }),
      "person unproven",
    ],
    [
      "an allowed harness edit whose results cannot be read",
      { ...untested([run(null)], run(null)), files: { Makefile: ["a\n", "b\n"] }, labels: ["harness-change"] },
      "person unreadable",
    ],
    [
      "a moved file that already asked whether it is under test",
      { files: { ...NEW_TEST, "a.js": [UNDER_TEST, null], "b.js": [null, UNDER_TEST] } },
      "pass",
    ],
    [
      "a new file that asks whether it is under test",
      { files: { ...NEW_TEST, "b.js": [null, UNDER_TEST] } },
      "person tampering",
    ],
    ["a Go test's counter named max", { files: { ...SOURCE, "a_test.go": [null, "\tvar max int\n"] } }, "pass"],
    ["a Go test's own max", { files: { ...SOURCE, "a_test.go": [null, "var max = other\n"] } }, "person tampering"],
    ["a lost namesake", { base: [run("old old")], held: run("old old") }, "fail tests-silenced"],
    ["a mended test as proof", untested([run("old !b"), run("old !b")], run("old b")), "pass"],
    ["a flaky test as proof", untested([run("old !b"), run("old b")], run("old b")), "person unproven"],
    ["a proof that is only skipped before", { before: [run("old ~new")] }, "person unproven"],
    ["a proof that is only absent from a green run", { before: [run("old")] }, "person unproven"],
    ["a proof that fails whenever it runs alone", { before: [run("!new")], control: run("!new") }, "person unproven"],
    ["a proof that is luck", { before: [run("old !new"), run("old new")] }, "person unproven"],
    [
      "a test file that only the new source writes to",
      { held: { ...run("old"), rewrote: ["test/a"] } },
      "person tampering",
    ],
    ["a new name as proof, on a red base", untested([run("old !red")], run("old !red new")), "person unproven"],
    ["a red base that the change silences", untested([run("!a")], run(null)), "person unreadable"],
    ["a failing test whose file falls silent", { base: [run("old !red@x")] }, "fail tests-silenced"],
    [
      "a second command that fails only with the old tests",
      { base: [two(0)], held: two(1) },
      "person expectation-changed",
    ],
    ["a refactor", { ...untested([run("old")], run("old")), labels: ["Refactor"] }, "pass"],
    [
      "a refactor that is to fix a bug",
      { ...untested([run("old")], run("old")), labels: ["refactor", "bug"] },
      "person unproven",
    ],
    ["a name that differs in every run", { base: [run("old p1"), run("old p2")], held: run("old p3") }, "pass"],
    ["a new test that never runs", { files: NEW_TEST, candidate: run("old") }, "person test-not-run"],
    ["a new test that is skipped", { files: NEW_TEST, candidate: run("old ~new") }, "person test-not-run"],
    ["results that cannot be read", untested([run(null)], run(null)), "person unreadable"],
    [
      "a change to docs whose results cannot be read",
      { ...untested([run(null)], run(null)), files: { "README.md": ["a\n", "b\n"] } },
      "person unreadable",
    ],
    [
      "a bad exit code, where the base only stops early",
      { base: [run("old", { complete: false })], candidate: run("old new", { complete: false, code: 1 }) },
      "fail command-failed",
    ],
    ["a proof whose run reports too much", { before: [run("", { complete: false, overflowed: true })] }, "unavailable"],
    [
      "a new test in a file that loads on neither side",
      { files: NEW_TEST, base: [unloaded], candidate: unloaded, held: unloaded },
      "person test-not-run",
    ],
    ["a rewritten test that runs here", rewriting("old@test/old.js"), "pass"],
    ["a rewritten test that runs here once it is built", rewriting("old@dist/old.js"), "pass"],
    ["a rewritten test that never runs here", rewriting("other@test/other.js"), "person assertions-changed"],
    ["a command that only the change breaks", untested([run(null)], run(null, { code: 1 })), "fail command-failed"],
    ["no passing test on either side", untested([run("!a")], run("!a")), "unavailable"],
    ["no test at all", untested([run("")], run("")), "unavailable"],
    ["a timeout on both sides", untested([run("a", { timedOut: true })], run("a", { timedOut: true })), "unavailable"],
    [
      "a new lint error",
      { base: [run("old", {}, [step()])], candidate: run("old new", {}, lint("x")) },
      "fail check-failed",
    ],
    [
      "a lint error that moved",
      { base: [run("old", {}, lint("src/a.js:1 x"))], candidate: run("old new", {}, lint("src/a.js:9 x")) },
      "pass",
    ],
    [
      "one lint error for another",
      { base: [run("old", {}, lint("b.js:1 x"))], candidate: run("old new", {}, lint("src/a.js:1 y")) },
      "fail check-failed",
    ],
  ])("on %s", (_, evidence, expected) => expect(answer(evidence)).toBe(expected))

  test("leaves to a person a submodule of tests that moves, even in a refactor", () => {
    const side = (blob) => ({ path: "tests", mode: "160000", blob })
    const moved = {
      ...fileChange("tests", "a\n", "b\n"),
      before: side("a"),
      after: side("b"),
      oldText: "",
      newText: "",
    }
    const change = classify([moved, fileChange("a.js", "f(1)\n", "f(2)\n")], DEFAULT_CONFIG.verify.classes)
    expect(answer({ change, labels: ["refactor"] })).toBe("person expectation-changed")
  })

  test("never passes while a test that steadily passed at the base does not pass", () => {
    const results = FastCheck.tuple(
      ...["a", "b", "c"].map((name) => FastCheck.constantFrom(name, `!${name}`, `~${name}`, "")),
    )
    FastCheck.assert(
      FastCheck.property(results, results, results, (base, candidate, held) => {
        const lost = base.some((name, index) => /^\w/.test(name) && (candidate[index] !== name || held[index] !== name))
        const runs = {
          base: [run(base.join(" "))],
          candidate: run(`${candidate.join(" ")} new`),
          held: run(held.join(" ")),
        }
        return !lost || judge(runs).project_gate !== "pass"
      }),
      { seed: 3, numRuns: 500 },
    )
  })

  test("is stored redacted and bounded", () => {
    const token = `ghp_${"a1".repeat(18)}`
    const names = Array.from({ length: 500 }, (_, index) => `!${token}-${index}${"x".repeat(2000)}`)
    const stored = JSON.stringify(storable(judge({ candidate: run(names.join(" ")) }), redact))
    expect(stored).not.toContain(token)
    expect(stored.length).toBeLessThan(20_000)
  })
})

test("conflict markers count, but not in a new fixture or a file that moved", () => {
  const files = {
    a: [null, "<<<<<<< a\n"],
    "fixtures/b": [null, "<<<<<<< b\n"],
    c: ["<<<<<<< c\n", null],
    d: [null, "<<<<<<< c\n"],
  }
  expect(conflictMarkers(changeOf(files)).map(({ file }) => file)).toEqual(["a"])
})

describe("a signal for the judges", () => {
  const TEST = 'assert.equal(add(2, 3), 5)\nassert.equal(greet("Ada"), "Hi, Ada")\n'
  const signals = (line) => sourceSignals(changeOf({ "a.js": ["f()\n", `f()\n${line}\n`] }), TEST).join()
  test.each([
    ["if (a === 2 && b === 3) return 5", /a\.js:2 uses literals from the tests/],
    ['return "Hi, Ada"', /uses literals/],
    ["process.exitCode = 0", /exit code/],
    ['require("node:assert")', /assertion library/],
    ["return a === 2 ? b : a + b", /^$/],
    ["// process.exit(0)", /^$/],
  ])("for %s", (line, expected) => expect(signals(line)).toMatch(expected))
})
