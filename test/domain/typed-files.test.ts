import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import * as JSONSchema from "effect/JSONSchema"
import * as S from "effect/Schema"
import { describe, expect, test } from "vitest"
import { applyOverrides } from "../../src/domain/config/overrides.ts"
import { parseConfig } from "../../src/domain/config/parse.ts"
import { Config, DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { parseDeadline } from "../../src/domain/deadline.ts"
import { parseIssueFile } from "../../src/domain/issue-file.ts"
import { withValue } from "../../src/domain/typed-yaml.ts"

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
  "wide spaces": (text) => text.replace(/^ {2}/gm, "\u3000"),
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
  [
    `agents:\n  - name: pi\n    args: --tools * --say "a $B"\n    env: A B\n    model: “opus”`,
    { agents: [{ args: ["--tools", "*", "--say", "a $B"], env: ["A", "B"], model: "opus" }] },
  ],
  ["verify: { checks: none, setup: false }\n---\n", { verify: { checks: [], setup: [] } }],
  ["verify:\n  checks:\n    - '! grep -q\n      TODO'", { verify: { checks: ["! grep -q TODO"] } }],
  ["judges: { cto: &both { agent: pi }, coo: *both }", { judges: { coo: { agent: "pi" } } }],
  ["budget: { issue_usd: .5 }", { budget: { issue_usd: 0.5 } }],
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
  ["verify:\n  checks:\n    - ! grep -q TODO src", "line 3 starts with !, so it needs quotes"],
  ["verify: { classes: { test: [spec/**, !spec/data/**] } }", "starts with !"],
  ["verify: { reports: **/junit.xml }", "starts with *"],
  ["verify:\n  checks:\n    npm run lint\n    npm run types", '"verify.checks" goes on over several lines'],
  ["commands: [npm test]", 'the nearest known one is "verify.commands"'],
  ["agents: [{ name: pi, env: [$MY_KEY] }]", "the name of a variable"],
  [`agents: [${"{},".repeat(1000)}]`, "; and 995 more"],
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
  ["---\nlabels: #bug #c#\nBlocked by: #3 #4 # why\n---\nT", { labels: ["bug", "c#"], dependsOn: ["3", "4"] }],
  ["---\n説明: x\nlabels：bug、ui\ndepends_on: none\n---\nT", { labels: ["bug", "ui"], dependsOn: [] }],
  ["---\nlabels: “research”\ndepends_on: cafe\u0301\n---\nT", { labels: ["research"], dependsOn: ["café"] }],
  ["<!-- Say what is wrong.\n# Not this -->\nIt crashes\n\n    # nor this", { title: "It crashes" }],
  ["It crashes\n---\n## Steps", { title: "It crashes" }],
  ["#It crashes\n## Steps", { title: "It crashes" }],
])("the issue %j is understood", (text, expected) => expect(issue(text)).toMatchObject(expected))

test.each([
  [" \n", "it is empty"],
  ["---\ntitle: x\nBody", "no closing ---"],
  ["---\ndifficulty: epic\n---\nT", '"difficulty" is "epic"'],
  ["---\ndepend_on: 3\n---\nT", '"depends_on"'],
  [Buffer.from("Caf\xe9", "latin1"), "not UTF-8"],
])("a bad issue is refused with its cause (%#)", (text, cause) => expect(issue(text)).toContain(cause))

test.each([
  "# mine",
  "# mine\nGitHub:\nwayfinder_id: 007",
  "# mine\nGitHub:\n\tPages: no\n\tlabel: go\n---\n",
  "# mine\n{ repairs: 1 }",
])("one value of %j is set, and the rest is kept", (text) => {
  const edited = withValue(text, ["github", "pages"], "true")
  expect(config(edited)).toEqual({ ...config(text), github: { ...config(text).github, pages: true } })
  expect(edited).toContain("# mine")
})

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

test("any text is a real time or no deadline", () => {
  const pieces = fc.constantFrom(..."0 7 12 24 59 : - . T Z am pm h m d 2030-01-01".split(" "), " ")
  const texts = fc.array(pieces, { maxLength: 7 }).map((parts) => parts.join(""))
  fc.assert(
    fc.property(texts, (text) => (parseDeadline(text, 1e12) ?? Infinity) > 1e12),
    { seed: 5, numRuns: 3000 },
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

test("the crews' cap and the gate's strictness come from variables, and a bad value takes the safe side", () => {
  const read = (CREW_MAX_PER_CYCLE, VERIFY_GATE_STRICT) => {
    const { config, warnings } = applyOverrides(DEFAULT_CONFIG, { CREW_MAX_PER_CYCLE, VERIFY_GATE_STRICT })
    return [config.crew.max_per_cycle, config.verify.strict, warnings.length]
  }
  expect([read("", ""), read("3", "1"), read("0", "0"), read("all", "maybe")]).toEqual([
    [1, false, 0],
    [3, true, 0],
    [0, false, 0],
    [1, true, 2],
  ])
})

test("the JSON Schema that ships is the config's", async () => {
  const schema = JSONSchema.make(S.encodedBoundSchema(Config))
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../assets/config.schema.json")
})
