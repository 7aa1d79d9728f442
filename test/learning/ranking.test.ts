import { join } from "node:path"
import * as fc from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { pack, tokensIn } from "../../src/domain/learning/context.ts"
import { layoutOf } from "../../src/domain/learning/layout.ts"
import { best, queryOf } from "../../src/domain/learning/relevance.ts"
import { bestLine, rankFiles, symbolsIn } from "../../src/domain/learning/search.ts"
import { termsOf, termsOfText } from "../../src/domain/learning/terms.ts"
import { memoryOf, recall } from "../../src/domain/learning/trajectory.ts"
import { loadTerms, saveTerms } from "../../src/layers/context/saved-terms.ts"
import { scratch } from "../support/repo.ts"

const ranked = (title, files) =>
  rankFiles(
    { title, body: "" },
    {
      paths: Object.keys(files),
      pathTerms: Object.keys(files).map((path) => termsOfText(path, "code")),
      textTerms: Object.values(files).map((text) => termsOfText(text, "code")),
    },
    (path) => path.startsWith("src/"),
    5,
  )

describe("search", () => {
  it.each([
    ["the retry limit", "RETRY_LIMIT"],
    ["http header", "parseHTTPHeader2"],
    ["parsing", "function parse() {}"],
    ["entries", "entry"],
    ["stopped", "stop()"],
    ["日付の解析", "// 日付を読む"],
    ["größe", "const größe = 1"],
  ])("for %s finds %s", (title, text) =>
    expect(ranked(title, { "src/a.js": "other words", "src/b.js": text })).toEqual(["src/b.js"]),
  )

  it("puts source before its tests, and a file that the issue names before both", () => {
    const files = {
      "docs/guide.md": "nothing",
      "src/dist/x.js": "slug slug",
      "test/x.js": "slug slug",
      "src/x.js": "slug",
    }
    expect(ranked("slug", files)[0]).toBe("src/x.js")
    expect(ranked("Explain slug in docs/guide.md.", files)[0]).toBe("docs/guide.md")
  })

  it("shows the part of a long file that matches", () => {
    const lines = Array.from({ length: 500 }, (_, n) => (n === 300 ? "function slugify() {" : "filler"))
    const first = bestLine(queryOf({ title: "slugify", body: "" }), lines)
    expect(lines.slice(first, first + 24)).toContain("function slugify() {")
  })

  it("reads any bytes, and one text leaves nothing behind for the next", () => {
    const expected = termsOfText("a known text", "code")
    const many = new TextEncoder().encode(Array.from({ length: 100_000 }, (_, n) => n).join(" "))
    const check = (bytes) => {
      const terms = termsOf(bytes, "prose")
      expect(new Set(terms).size).toBe(terms.length)
      expect(termsOfText("a known text", "code")).toEqual(expected)
    }
    fc.assert(fc.property(fc.uint8Array({ maxLength: 300 }), check), { seed: 1, examples: [[many]] })
  })

  it("reads back the terms that it saved, and no others", () => {
    const path = join(scratch(), "terms")
    const keys = fc.string({ unit: fc.constantFrom("a", "/", "\n", "日", "👩") })
    const check = (entries) => {
      const wanted = new Map(entries.slice(1))
      saveTerms(path, new Map(entries), new Set(wanted.keys()))
      expect(loadTerms(path)).toEqual(wanted)
    }
    fc.assert(fc.property(fc.array(fc.tuple(keys, fc.int32Array())), check), { seed: 1 })
  })

  it("takes the best places in order, the earlier of two that are equal, and none that scored nothing", () => {
    const check = (scores, limit) => {
      const places = [...scores.keys()].filter((place) => scores[place] > 0).sort((a, b) => scores[b] - scores[a])
      expect(best(Float64Array.from(scores), limit)).toEqual(places.slice(0, limit))
    }
    fc.assert(fc.property(fc.array(fc.nat(4)), fc.nat(12), check), { seed: 1 })
  })

  it("takes the words that look like code as symbols", () =>
    expect(symbolsIn({ title: "The `Lexer` calls trim() on rawText", body: "See max_depth and rawText." })).toEqual([
      "Lexer",
      "trim",
      "rawText",
      "max_depth",
    ]))
})

describe("recall", () => {
  const memory = (issue, title, findings = []) =>
    memoryOf({ route_id: `route-${issue}`, issue, title, outcome: "failed", reason: "", files: [], findings })

  it("finds the oldest of many by similarity, with every finding", () => {
    const findings = Array.from({ length: 12 }, (_, n) => ({
      from: "cto",
      class: "logic",
      file: null,
      summary: `fault ${n}`,
    }))
    const memories = [
      ...Array.from({ length: 200 }, (_, n) => memory(`${n}`, "Tidy the header")),
      memory("old", "Leap years break dates", findings),
    ]
    const [found, ...others] = recall(queryOf({ title: "A date in a leap year", body: "" }), memories)
    expect([found.source, others]).toEqual(["route-old", []])
    expect(found.text.match(/fault/g)).toHaveLength(12)
  })
})

describe("the budget", () => {
  const found = (layer, lengths) => ({
    layer,
    detail: "",
    passages: lengths.map((length) => ({ source: "x", text: "x".repeat(length) })),
  })
  const used = ({ sections }) => sections.map(({ text }) => tokensIn(text))

  it("is never exceeded", () => {
    const lengths = fc.array(fc.integer({ min: 1, max: 5000 }), { maxLength: 5 })
    const check = (a, b, c, tokens) =>
      used(pack([found("guidance", a), found("L0", b), found("L2", c)], tokens)).reduce((x, y) => x + y, 0) <= tokens
    fc.assert(fc.property(lengths, lengths, lengths, fc.nat(4000), check), { seed: 1, numRuns: 300 })
  })

  it("gives what one layer leaves to the others, and lets none crowd out the rest", () =>
    expect(used(pack([found("guidance", [100_000]), found("L0", [398]), found("L2", [])], 1000))).toEqual([900, 100]))
})

it("lays out a large repository by its folders", () =>
  expect(
    layoutOf(["README.md", ...Array.from({ length: 100 }, (_, n) => `src/${n % 2 ? "a" : "b"}/deep/${n}.js`)]),
  ).toBe("src/b/ (50 files)\nsrc/a/ (50 files)\nREADME.md"))
