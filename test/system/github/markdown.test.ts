import { execFileSync } from "node:child_process"
import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { code, codeBlock, fitted, inline, prose, table } from "../../../src/domain/markdown.ts"

const EXTENSIONS = ["table", "autolink", "strikethrough", "footnotes", "tasklist"].flatMap((name) => ["-e", name])

/** By GitHub's own Markdown parser, with raw HTML let through. */
const render = (markdown) =>
  execFileSync("cmark-gfm", ["--unsafe", ...EXTENSIONS], { input: markdown, encoding: "utf8" })

const PIECES = [
  [
    "\n",
    "\n\n",
    "\r",
    " ",
    "    ",
    "\t",
    "\\",
    "`",
    "```",
    "````",
    "~~~",
    "```js ",
    "> ",
    "- ",
    "1. ",
    "# ",
    "---",
    "*",
    "_",
  ],
  [
    "<!--",
    "-->",
    "<details>",
    "</code>",
    "<img src=x>",
    "&lt;",
    "[",
    "](x 'y')",
    "![",
    "[a]: ",
    "[^1]: ",
    "|",
    "|-|",
    "$",
  ],
  ["http://x.example/", "www.x.example/", "@everyone", "Fixes #3", "\u202e", " WORD ", " WORD "],
].flat()
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 30, size: "max" }).map((parts) => parts.join(""))
const shownText = (html) => html.replace(/<[^>]*>/g, "")
const words = (text) => text.split("WORD").length - 1

const SHAPES = {
  prose,
  codeBlock,
  "a list item": (text) => `- ${inline(text)}`,
  "a table": (text) => table(["a", "b"], [[code(text), "b"]]),
}

test.each(Object.entries(SHAPES))("in %s, text hides nothing, adds no HTML, and ends where it should", (_, shape) => {
  fc.assert(
    fc.property(hostile, (text) => {
      const html = render(`${shape(text)}\n\n## End`)
      expect(words(shownText(html))).toBe(words(text))
      expect(html).not.toMatch(/<(?:!--|details|img|del)|href="x/)
      expect(shownText(html)).not.toMatch(/(?<![a-z\d])@everyone|Fixes #3/i)
      expect(html).toMatch(/<h2>End<\/h2>\n$/)
    }),
    { seed: 1, numRuns: 150 },
  )
})

test("wherever a text is cut, the notice is shown as a paragraph", () => {
  fc.assert(
    fc.property(hostile, fc.integer({ min: 201, max: 400 }), (text, limit) => {
      const cut = fitted(`${prose(text)}\n\n${"more ".repeat(100)}`, limit)
      expect(cut.length).toBeLessThanOrEqual(limit)
      expect(render(cut)).toMatch(/<p><strong>Cut to fit[^<]*<\/strong><\/p>\n$/)
    }),
    { seed: 1, numRuns: 150 },
  )
})

test("a report keeps its headings, lists and code", () => {
  expect(render(prose("# Cause\n\n- **`a<b`** fails\n\n```js\nif (a<b) {}\n```"))).toBe(
    "<h1>Cause</h1>\n<ul>\n<li><strong><code>a&lt;b</code></strong> fails</li>\n</ul>\n<pre><code>if (a&lt;b) {}\n</code></pre>\n",
  )
})
