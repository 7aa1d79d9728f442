import * as fc from "effect/FastCheck"
import { expect, it } from "vitest"
import { isDocumentPath, journalPath } from "../../src/domain/state/layout.ts"
import { historyOf, linesOf, parseSegments } from "../../src/domain/state/segments.ts"
import { routeBatches } from "../support/seed.ts"

const SEEDED = { seed: 1, numRuns: 200 }

const segments = routeBatches("7").map((events, at) => ({
  id: `s${at}`,
  after: at === 0 ? null : `s${at - 1}`,
  issue: "7",
  bead: "7",
  events,
}))

it("keeps every whole line of a journal that is cut anywhere and followed by anything", () => {
  const text = linesOf(segments)
  const property = fc.property(fc.nat(text.length), fc.oneof(fc.string(), fc.json()), (cut, junk) => {
    const whole = text.slice(0, cut + 1).split("\n").length - 1
    expect(parseSegments(`${text.slice(0, cut)}\n${junk}`).segments).toEqual(segments.slice(0, whole))
  })
  fc.assert(property, SEEDED)
})

it("folds the same history from segments in any order, and from copies", () => {
  const shuffled = fc.shuffledSubarray([...segments, ...segments], { minLength: segments.length * 2 })
  fc.assert(
    fc.property(shuffled, (order) => {
      expect(historyOf(order)).toEqual(historyOf(segments))
    }),
    SEEDED,
  )
})

it("ends on segments that form a ring", () => {
  expect(historyOf([...segments, { ...segments[1], id: "s0", after: segments.at(-1).id }]).head).toBe("s0")
})

it("puts the journal of any issue at a plain path", () => {
  const property = fc.property(fc.string({ unit: "binary" }), (issue) =>
    /^journal\/[\da-f]{2}\/[\w.-]+\.jsonl$/.test(journalPath(issue)),
  )
  fc.assert(property, SEEDED)
})

it.each(["", "/a.json", "a//b", "../a", "a/.git/b", "a\nb", 'a"b', "journal/00/7.jsonl", "format.json"])(
  "stores no document at %o",
  (path) => expect(isDocumentPath(path)).toBe(false),
)
