import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import * as JSONSchema from "effect/JSONSchema"
import * as S from "effect/Schema"
import { describe, expect, test } from "vitest"
import { applyOverrides } from "../../src/domain/config/overrides.ts"
import { parseConfig } from "../../src/domain/config/parse.ts"
import { Config, DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { parseIssueFile } from "../../src/domain/issue-file.ts"

const config = (text) => Either.merge(parseConfig(Buffer.from(text)))
const issue = (text) => Either.merge(parseIssueFile("1", Buffer.from(text)))

const SAVED_AS = {
  "Windows line ends": (text) => text.replaceAll("\n", "\r\n"),
  "old Mac line ends": (text) => text.replaceAll("\n", "\r"),
  "a byte order mark": (text) => `\ufeff${text}`,
  "UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "blank lines first": (text) => `\n\n${text}`,
  "no last newline": (text) => text.trimEnd(),
  "tabs for indents": (text) => text.replace(/^ {2}/gm, "\t"),
  "no-break spaces": (text) => text.replace(/^ {2}/gm, "\u00a0\u00a0").replace(": ", ":\u00a0"),
  "keys in capitals": (text) => text.replace(/^ *[a-z_]+:/gm, (key) => key.toUpperCase()),
  "keys with dashes": (text) => text.replace(/^ *[a-z_]+:/gm, (key) => key.replace("_", "-")),
}

const CONFIG =
  "base_branch: 1.10\nverify:\n  commands: [npm test]\n  network: true\n  timeout: 90s\nbudget:\n  issue_usd: 2.5\n"
const ISSUE = "---\ntitle: Café menu\nlabels:\n  - bug\n  - ui\ndepends_on: [007]\n---\nIt breaks.\n"

describe.each(Object.entries(SAVED_AS))("with %s", (_, save) => {
  test("a config reads the same", () =>
    expect(config(save(CONFIG))).toMatchObject({
      base_branch: "1.10",
      verify: { commands: ["npm test"], network: true, timeout: 90_000 },
      budget: { issue_usd: 2.5, day_usd: 50 },
    }))
  test("an issue reads the same", () =>
    expect(issue(save(ISSUE))).toMatchObject({
      title: "Café menu",
      labels: ["bug", "ui"],
      dependsOn: ["007"],
      body: "It breaks.",
    }))
})

test.each([
  ["", DEFAULT_CONFIG],
  ["# only a comment\nverify:\nagents:\n", DEFAULT_CONFIG],
  ["tracker: GitHub\nsandbox: off", { tracker: "github", sandbox: "off" }],
  ["sandbox: false", { sandbox: "off" }],
  [
    "verify: { commands: 'a, b', network: yes, env: { PORT: 80 } }",
    { verify: { commands: ["a, b"], network: true, env: { PORT: "80" } } },
  ],
  ["verify: { commands: [true] }", { verify: { commands: ["true"] } }],
  ["agents: [claude, codex]", { agents: [{ name: "claude" }, { name: "codex" }] }],
  [
    "agents: [{ name: mine, command: ./agent --fast, env: 'A, B' }]",
    { agents: [{ command: ["sh", "-c", "./agent --fast"], env: ["A", "B"] }] },
  ],
  ["judges: { cto: claude }", { judges: { cto: { agent: "claude" } } }],
  ["budget: { issue_usd: $3, day_time: 1h 30m }", { budget: { issue_usd: 3, day_time: 5_400_000 } }],
])("the config %j is understood", (text, expected) => expect(config(text)).toMatchObject(expected))

test.each([
  ["concurency: 2", 'unknown key "concurency"; the nearest known one is "concurrency"'],
  ["verify: { comands: [x] }", '"verify.commands"'],
  ["concurrency: many", '"concurrency" is "many", but must be a number'],
  ["concurrency: 0", "positive"],
  ["tracker: jira", '"local" or "github" or "beads"'],
  ["verify: { timeout: 10 }", "a duration with its unit"],
  ["verify: [a]", '"verify" is ["a"], but must be keys with values'],
  ["repairs: 1\nRepairs: 2", "given twice"],
  ["verify:\n  commands: [a\nrepairs: 1", "line 3"],
  ["```yaml\nrepairs: 1\n```", "```yaml"],
  ["agents: [mine]", "needs a command"],
  ["judges: { coo: { base_url: 'http://localhost' } }", "no model"],
  ["x".repeat(300_000), "over 256 kB"],
])("a bad config is refused with its cause (%#)", (text, cause) => expect(config(text)).toContain(cause))

test.each([
  ["# The title\n\nBody", { title: "The title", body: "# The title\n\nBody" }],
  ["Just a line\nand more", { title: "Just a line" }],
  ["Intro\n```sh\n# a comment\n```\n## Real title ##", { title: "Real title" }],
  ["---\n\nAfter a rule", { title: "After a rule" }],
  ["---\ntitle: Fix: `$(x)` closes #3 @everyone 日本語\n---", { title: "Fix: `$(x)` closes #3 @everyone 日本語" }],
  [
    '---\ntitle: "Quoted"\nLabels: Bug, refactor\nDifficulty: Hard\nowner: x\n---',
    { title: "Quoted", labels: ["bug", "refactor"], difficulty: "hard" },
  ],
  ["---\ndepends on: #3, 4.md\n---\nT", { dependsOn: ["3", "4"] }],
  ["---\nlabels:bug\n---\nT", { labels: ["bug"] }],
])("the issue %j is understood", (text, expected) => expect(issue(text)).toMatchObject(expected))

test.each([
  [" \n", "it is empty"],
  ["---\ntitle: x\nBody", "no closing ---"],
  ["---\ndifficulty: epic\n---\nT", '"difficulty" is "epic"'],
  ["---\ndepend_on: 3\n---\nT", '"depends_on"'],
  [Buffer.from("Caf\xe9", "latin1"), "not UTF-8"],
])("a bad issue is refused with its cause (%#)", (text, cause) => expect(issue(text)).toContain(cause))

test("no text makes either parser throw", () => {
  const pieces = fc.constantFrom(
    "---\n",
    "\n",
    "  ",
    "- ",
    ": ",
    "[",
    "{",
    "*a",
    "&a ",
    "<<",
    "!!x ",
    '"',
    "#",
    "title",
    "agents",
    "verify",
    "labels",
    "__proto__",
  )
  const texts = fc
    .array(fc.oneof(pieces, pieces, fc.string({ unit: "binary" })), { maxLength: 30 })
    .map((parts) => Buffer.from(parts.join("")))
  fc.assert(
    fc.property(texts, (bytes) => Either.isEither(parseConfig(bytes)) && Either.isEither(parseIssueFile("1", bytes))),
    { seed: 5, numRuns: 600 },
  )
})

test.each([
  [{}, false, 0],
  [{ CREW_ENABLED: "0" }, false, 0],
  [{ CREW_ENABLED: "1" }, true, 0],
  [{ CREW_ENABLED: "maybe" }, false, 1],
])("with %j, crews are enabled: %s", (env, enabled, warnings) => {
  const applied = applyOverrides(DEFAULT_CONFIG, env)
  expect([applied.config.crew.enabled, applied.warnings.length]).toEqual([enabled, warnings])
})

test("the JSON Schema that ships is the config's", async () => {
  const schema = JSONSchema.make(S.encodedBoundSchema(Config))
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../assets/config.schema.json")
})
