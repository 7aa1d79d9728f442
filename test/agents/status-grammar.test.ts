import * as fc from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import {
  endStatus,
  feedStatus,
  NO_STATUS,
  parseStatusLine,
  standingOf,
  statusInMessage,
} from "../../src/domain/status-grammar.ts"

const read = (text) => endStatus(feedStatus(NO_STATUS, text))

describe("a status line", () => {
  it.each([
    ["done: ok", { verb: "done", key: "default", note: "ok" }],
    ["done:", { verb: "done", note: "" }],
    ["done [at=1788576000]: ok\r", { verb: "done", note: "ok", tags: { at: "1788576000" } }],
    ["working [at=10:30]: a: b", { verb: "working", note: "a: b", tags: { at: "10:30" } }],
    ["failed [at=<epoch>]: no", { verb: "failed", note: "no" }],
    ["blocked [corr=0123456789abcdef] [key=db]: down", { verb: "blocked", key: "db", note: "down" }],
    ["needs-decision: [key=api] which?", { verb: "needs-decision", key: "api", note: "which?" }],
    ["paused: limit until 2027-01-04T12:00:00Z", { verb: "paused", until: "2027-01-04T12:00:00Z" }],
    ["failed: \u001b[2Jcleared", { note: "[2Jcleared" }],
  ])("reads %j", (text, line) => expect(parseStatusLine(text)).toMatchObject(line))

  it.each(["", "Done: ok", "done", "I am done: ok", "undone: x", "done now: x", "done [at=1: x"])(
    "takes %j for prose",
    (text) => expect(parseStatusLine(text)).toBeNull(),
  )
})

describe("a status file", () => {
  it.each([
    ["working: a\nsome prose\n\n", "working"],
    ["done: a\nnote: by the way", "done"],
    ["blocked: a\nworking: b", "blocked"],
    ["blocked: a\nresolved: b\nworking: c", "working"],
    ["blocked [key=a]: x\nresolved [key=b]: y", "blocked"],
    ["needs-decision [key=a]: x\nblocked [key=b]: y\ncaptain-held [key=b]: z", "needs-decision"],
    ["blocked [key=a]: x\ndone: y", "done"],
    ["done: x\nfailed: y", "failed"],
  ])("%j stands at %s", (text, verb) => expect(standingOf(read(text)).verb).toBe(verb))

  it("waits for the end of a half-written line", () => {
    const half = feedStatus(NO_STATUS, "working: a\ndone: all but")
    expect(half.latest.verb).toBe("working")
    expect(feedStatus(half, " the docs\n").latest.note).toBe("all but the docs")
  })

  it("says the same wherever it is cut into pieces", () => {
    const word = fc.constantFrom(
      "done",
      "blocked",
      "resolved",
      "working",
      ": ",
      " [key=a]",
      "[",
      "]",
      "\n",
      "\n",
      "\r\n",
      "x".repeat(5000),
    )
    const pieces = fc.array(fc.oneof(word, fc.string()), { maxLength: 40 })
    fc.assert(
      fc.property(
        pieces,
        (chunks) => expect(endStatus(chunks.reduce(feedStatus, NO_STATUS))).toEqual(read(chunks.join(""))) && true,
      ),
      { seed: 1, numRuns: 500 },
    )
  })

  it("stays small however much is written", () => {
    const keys = Array.from({ length: 5000 }, (_, key) => `blocked [key=${key}]: x\n`).join("")
    expect(JSON.stringify(feedStatus(NO_STATUS, keys + "y".repeat(5_000_000))).length).toBeLessThan(20_000)
  })
})

it.each([
  ["I looked.\n\nneeds-decision: which?\n", "needs-decision"],
  ["I looked.\n**failed:** no way", "failed"],
  ["Report\n```\n`failed: no way`\n```", "failed"],
  ["failed: no way\n\nHere is why.", "failed"],
  ["Tests:\nfailed: 0\nAll is well.", undefined],
  ["Tests:\n- passed: 12\n- failed: 0", undefined],
])("the message %j carries the status %s", (message, verb) => expect(statusInMessage(message)?.verb).toBe(verb))
