import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { logExcerpt } from "../../src/domain/github/checks.ts"
import { pullBody, pullFrame, pullTitle } from "../../src/domain/github/pages.ts"
import { asShown, withoutComments } from "../../src/domain/github/strangers.ts"
import { codeBlock, defuse, fitted, inline, prose } from "../../src/domain/markdown.ts"
import { commandIn } from "../../src/domain/tracker/commands.ts"
import { discussed, fieldsIn } from "../../src/domain/tracker/fields.ts"
import { addressOf } from "../../src/domain/tracker/mail.ts"
import { routeOf } from "../support/trackers.ts"

test.each([
  "Fixes #3",
  "CLOSED: acme/app#3",
  "resolve GH-3",
  "**fix** #3",
  "closes\nhttps://x.example/issues/3",
  "(@acme/team)",
])("%j looks the same, and no longer acts", (text) => {
  expect(defuse(text)).not.toBe(text)
  expect(defuse(text).replaceAll("\u2060", "")).toBe(text)
  expect(defuse(defuse(text))).toBe(defuse(text))
})

test.each(["Fix the parser, as in #3", "ada@example.com", "日本語 👩‍💻"])("%j is left alone", (text) => {
  expect(defuse(text)).toBe(text)
})

test("a cut closes the fence that it falls in, so that the notice shows", () => {
  const cut = fitted(codeBlock("```\n".repeat(1000)), 1000)
  expect(cut.length).toBeLessThanOrEqual(1000)
  expect(cut).toMatch(/\n````\n\n\*\*Cut to fit/)
})

test.each([
  ["Depends on #3, #4 and #5.", ["3", "4", "5"]],
  ["- **Blocked by:** #7", ["7"]],
  ["- [ ] Depends on #7", ["7"]],
  ["Depends on:\n- #3 the parser, not #8\n- [x] #4\n\n#9 is related", ["3", "4"]],
  ["### Blocked by\n\n#3, #4\n\n### See also\n\n#9", ["3", "4"]],
  ["---\ndepends_on: [1, 2]\n---", ["1", "2"]],
  ["Depends on 3 parsers\nDepends on other/repo#3\nIt depends on #9", []],
])("the dependencies of %j are %j", (body, dependsOn) => {
  expect(fieldsIn(body).dependsOn).toEqual(dependsOn)
})

test("fields are read in any letter case, and only with a colon", () => {
  expect(fieldsIn("**Plan ID:** `p-1`\nDifficulty: Hard\nPlan unit tests first")).toMatchObject({
    planId: "p-1",
    difficulty: "hard",
    planUnit: undefined,
  })
})

test("a long discussion keeps its newest comments, and says what it left out", () => {
  const remarks = ["a", "b", "c"].map((by) => ({ id: by, by, at: "", text: by.repeat(40_000) }))
  const { body } = discussed({ id: "1", title: "", body: "Text", labels: [], dependsOn: [] }, remarks)
  expect(body).toMatch(/^Text\n\n\(1 earlier.*Comment by b.*Comment by c/s)
})

test("hidden comments go, and those shown as code stay", () => {
  expect(withoutComments("a<!-- x\n-->b `<!-- y -->`\n```html\n<!-- z -->\n```\n<!-- open")).toBe(
    "ab `<!-- y -->`\n```html\n<!-- z -->\n```\n",
  )
})

test.each([
  "\\`<!-- hidden -->`",
  "`` ` `` <!-- hidden --> `",
  "~~~\n```\n~~~\n<!-- hidden -->",
  "```\r\n  ```\r\n<!-- hidden -->",
  "[//]: # (hidden)",
  "a\u{e0068}",
])("a stranger's %j shows the agent nothing that the page does not", (text) => {
  expect(asShown(text)).not.toMatch(/hidden|\u{e0068}/u)
})

test("a pull request takes a conventional commit's title, within GitHub's limit", () => {
  expect(pullTitle(routeOf("1"), "fix(list): handle empty")).toBe("fix(list): handle empty")
  expect(pullTitle(routeOf("1"), `fix: ${"x".repeat(300)}`)).toHaveLength(256)
})

test("the evidence does not go under a comment in a template's code", () =>
  expect(pullFrame(routeOf("1"), "```sh\n# run the tests\n```\n## Testing")).toContain(
    "# run the tests\n```\n## Testing\n\n<!-- school:evidence -->",
  ))

test("whatever a template and a report hold, a pull request has each region once, and a second update changes nothing", () => {
  const route = routeOf("1")
  const marks = ["<!-- school:summary -->", "<!-- /school:evidence -->", "<!--", "## Summary", "**Tests**", "$&"]
  const texts = fc
    .array(fc.constantFrom(...marks, "\n", "\n", "\r\n", "```", "`", "word"))
    .map((parts) => parts.join(""))
  const check = (template, report) => {
    const body = pullBody(route, `Done. ${report}`, pullFrame(route, template))
    expect(body.match(/<!-- \/?school:(?:summary|evidence) -->/g)).toHaveLength(4)
    expect(pullBody(route, `Done. ${report}`, body)).toBe(body)
  }
  fc.assert(fc.property(texts, texts, check), { seed: 1, numRuns: 500 })
})

const READERS = [defuse, inline, prose, codeBlock, asShown, fieldsIn, commandIn, addressOf, logExcerpt]

test("no text is taken for a command unless it opens with one, and none breaks a reader", () => {
  const pieces = fc.constantFrom(
    "/fix",
    "/approve",
    "/approved",
    " ",
    "\n",
    ">",
    "`",
    "depends on",
    "#1",
    ":",
    "<!--",
    "\ud800",
  )
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      const text = parts.join("")
      for (const read of READERS) read(text)
      expect(commandIn(text) !== null).toBe(/^\s*\/(?:fix|approve):?(?:\s|$)/.test(text))
    }),
    { seed: 1, numRuns: 500 },
  )
})

// A reader that is quadratic would run into the time limit here.
test.each([
  "a",
  " ",
  "`",
  "`a",
  "\n",
  "fix ",
  "@",
  "<!--",
  "```\n",
  "1",
  "depends on\n#1",
  "depends on 1 1 1 1 1 1 1 1 1 1 1 1 1 1 x",
])("300 KB of %j are read", (piece) => {
  for (const read of READERS) expect(() => read(piece.repeat(3e5 / piece.length))).not.toThrow()
})
