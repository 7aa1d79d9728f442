import * as fc from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { cargoReader } from "../../src/domain/toolchain/results/cargo.ts"
import { goReader } from "../../src/domain/toolchain/results/go.ts"
import { readJUnit } from "../../src/domain/toolchain/results/junit.ts"
import { splitLines } from "../../src/domain/toolchain/results/lines.ts"
import { recordReader } from "../../src/domain/toolchain/results/records.ts"
import { tapLineReader } from "../../src/domain/toolchain/results/tap-lines.ts"
import { readTap } from "../../src/domain/toolchain/results/tap.ts"
import { outcomes } from "../support/toolchain.ts"

const read = (reader, text, chunk = 7) => {
  const splitter = splitLines([reader])
  const bytes = Buffer.from(text)
  for (let at = 0; at < bytes.length; at += chunk) splitter.write(bytes.subarray(at, at + chunk))
  splitter.end()
  return reader.finish()
}
const tap = (text, chunk = 7) => readTap(read(tapLineReader(), text, chunk).lines)

describe("TAP", () => {
  it.each([
    ["1..2\r\nok 1 - größe (12ms)\r\nnot ok 2 b # TODO later\r\n", ["pass größe", "skip b"], true],
    ["ok 1 a\nnoise\n1..1\nok 1 a\n1..1", ["pass a", "pass a"], true],
    ["TAP version 13\nok 1 a\nTAP version 13\nok 1 b\n1..1", ["pass a", "pass b"], false],
    ["1..2\nok 1 a\nBail out! no database", ["pass a"], false],
    ["# Subtest: sums\n    not ok 1 - adds\n    1..1\nnot ok 1 - sums\n1..1", ["fail sums > adds"], true],
    ["# Subtest: sums\n    ok 1 - adds\n    1..1\nnot ok 1 - sums\n1..1", ["fail sums", "pass sums > adds"], true],
    ["# Subtest: t/a.js\n    ok 1 - adds\n    1..1\nok 1 - t/a.js # time=3ms\n1..1", ["pass adds"], true],
  ])("%j", (text, expected, complete) => {
    expect([outcomes(tap(text)), tap(text).complete]).toEqual([expected, complete])
  })

  it("gives a failure its details, in which nothing is a result", () => {
    const { tests } = tap("not ok 1 a\n  ---\n  found: |\n    ok 2 forged\n  ...\n1..1")
    expect(tests).toEqual([{ name: "a", status: "fail", message: "found: ok 2 forged\n" }])
  })
})

describe("JUnit", () => {
  const xml = `<?xml version="1.0"?><testsuites><testsuite name="run at 12:00">
    <testcase classname="Sums" name="1 &lt; 2" time="0.1" file="a.rb" line="3"/>
    <testcase classname="Sums" name="breaks"><failure message="no">at a.rb</failure></testcase>
    <testcase classname="Sums" name="dies"><error/></testcase>
    <testcase classname="test/b.js" name="waits"><skipped/></testcase>
  </testsuite></testsuites>`

  it("names tests without their files or times", () => {
    const results = readJUnit(xml)
    expect(outcomes(results)).toEqual(["fail Sums > breaks", "fail Sums > dies", "pass Sums > 1 < 2", "skip waits"])
    expect(results.tests).toMatchObject([
      { file: "a.rb", line: 3 },
      { message: "no\nat a.rb" },
      {},
      { file: "test/b.js" },
    ])
  })

  it("takes a status that is only an attribute", () => {
    const cases = ["run", "notrun", "disabled", "failed"].map((said) => `<testcase name="${said}" status="${said}"/>`)
    expect(outcomes(readJUnit(`<testsuite>${cases.join("")}</testsuite>`))).toEqual([
      "fail failed",
      "pass run",
      "skip disabled",
      "skip notrun",
    ])
  })

  it("is incomplete if it was cut off", () => expect(readJUnit(xml.slice(0, 200)).complete).toBe(false))
})

it("finds cargo's run incomplete if a test printed a result of its own", () => {
  const text = "running 1 test\ntest forged ... ok\ntest real ... FAILED\ntest result: FAILED. 0 passed"
  expect(read(cargoReader(), text).complete).toBe(false)
})

it("keeps a bounded part of Go's names and packages", () => {
  const events = (all) => read(goReader(), all.map((event) => JSON.stringify(event)).join("\n"), 1 << 16)
  expect(events([{ Action: "pass", Test: "T".repeat(90_000) }]).tests[0].name).toHaveLength(1000)
  const packages = (length) =>
    Array.from({ length }, (_, at) => ({ Action: "output", Package: `p${at}`, Output: "PASS\n" }))
  expect([events(packages(10_000)).complete, events(packages(10_001)).overflowed]).toEqual([true, true])
})

it("gives no results, and says so, past the limit on tests", () => {
  const records = (count) =>
    read(recordReader(), `{"type":"test","status":"pass","path":["a"]}\n`.repeat(count), 1 << 16).results
  expect(records(100_000).tests).toHaveLength(100_000)
  expect(records(100_001)).toEqual({ tests: [], complete: false, overflowed: true })
  const cargo = `running 100001 tests\n${"test a ... ok\n".repeat(100_001)}test result: ok.`
  expect(read(cargoReader(), cargo, 1 << 16).overflowed).toBe(true)
})

it("reads every TAP result, however much its failures say", () => {
  const failure = `not ok - a\n  ---\n${Array.from({ length: 59 }, (_, at) => `  k${at}: v\n`).join("")}  ...\n`
  const { tests, complete } = tap(`${failure.repeat(5500)}1..5500`, 1 << 16)
  expect([tests.length, complete, tests[0].message]).toEqual([5500, true, expect.stringContaining("k58: v")])
})

it("reads the same results from any text, however it is cut into chunks", () => {
  const go = (Action, Test?) => JSON.stringify({ Action, Package: "p", Test, Output: "PASS\n" })
  const known = [
    [
      "ok 1 a",
      "not ok 2",
      "1..2",
      "    ok 1 b",
      "    1..1",
      "# Subtest: s",
      "  ---",
      "  a: [",
      "  ...",
      "Bail out!",
      "",
    ],
    [
      "running 1 test",
      "test a ... ok",
      "test b ... ",
      "FAILED",
      "failures:",
      "successes:",
      "---- b stdout ----",
      "test result: ok.",
    ],
    [
      "   Doc-tests a",
      "     Running a.rs (b)",
      "error[E1]: no",
      "error: could not compile",
      "<testsuite>",
      "</testsuite>",
    ],
    [go("start"), go("run", "T"), go("output"), go("fail", "T"), go("pass"), `{"type":"begin"}`, `{"type":"test"}`],
  ].flat()
  const text = fc.array(fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...known) }, fc.string()), { size: "medium" })
  const all = (printed, chunk) => [
    tap(printed, chunk),
    readJUnit(printed),
    ...[cargoReader, goReader, recordReader].map((reader) => read(reader(), printed, chunk)),
  ]
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 40 }), (lines, chunk) => {
      expect(all(lines.join("\n"), chunk)).toEqual(all(lines.join("\n"), 1 << 20))
    }),
    { seed: 1, numRuns: 500 },
  )
})
