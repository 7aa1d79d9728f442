import * as fc from "effect/FastCheck"
import * as S from "effect/Schema"
import { describe, expect, it } from "vitest"
import { conclude } from "../../src/domain/agents/conclusion.ts"
import { withRefreshedTokens } from "../../src/domain/agents/login.ts"
import { plausibleReset, resetIn } from "../../src/domain/agents/outage.ts"
import { NO_TRANSCRIPT } from "../../src/domain/agents/preset.ts"
import { agentNamed, PRESET_BY_NAME } from "../../src/domain/agents/presets.ts"
import { withScriptsMoved } from "../../src/domain/agents/script.ts"
import { Outcome } from "../../src/domain/dispatch.ts"
import { listen } from "../../src/layers/agents/listener.ts"
import { sh } from "../support/agents.ts"
import { CAPABILITY } from "../support/order.ts"

const NOW = { ms: Date.parse("2027-01-04T12:00:00Z"), timeZone: "Europe/Berlin" }
const EXIT = { code: 0, signal: null, timedOut: false, slept: false, stderr: "", ms: 5 }
const ended = (name, events, exit = {}) =>
  conclude(
    agentNamed(name, []),
    events.reduce((so, event) => PRESET_BY_NAME[name].read(so, event), NO_TRANSCRIPT),
    { ...EXIT, ...exit },
    NOW,
    String,
  )

const claudeResult = (more) => ({ type: "result", subtype: "success", is_error: false, result: "ok", ...more })
const piMessage = (more) => ({
  type: "message_end",
  message: { role: "assistant", stopReason: "stop", content: [], ...more },
})
const codexFailure = (message) => ({ type: "turn.failed", error: { message } })

describe("how a run ended", () => {
  const piUsage = { usage: { input: 10, cacheRead: 5, output: 2, cost: { total: 0.25 } } }
  it.each([
    [
      "claude",
      [claudeResult({ total_cost_usd: 3, usage: { input_tokens: 1, cache_read_input_tokens: 9, output_tokens: 4 } })],
      [3, 10, 4],
    ],
    [
      "codex",
      [
        { type: "error", message: "Reconnecting... 1/5" },
        { type: "turn.completed", usage: { input_tokens: 7, cached_input_tokens: 5, output_tokens: 2 } },
      ],
      [null, 7, 2],
    ],
    ["pi", [piMessage({ ...piUsage, stopReason: "toolUse" }), piMessage(piUsage)], [0.5, 30, 4]],
    ["hermes", [{ completed: true, estimated_cost_usd: 0.1, input_tokens: 3, output_tokens: null }], [0.1, 3, 0]],
  ])("%s finishes with its own count of tokens and cost", (name, events, [usd, input_tokens, output_tokens]) =>
    expect(ended(name, events)).toMatchObject({ ending: "done", usage: { usd, input_tokens, output_tokens } }),
  )

  it.each([
    [
      "claude",
      [claudeResult({ is_error: true, result: "Invalid API key · Please run /login" })],
      {},
      { ending: "outage", auth: true },
    ],
    [
      "claude",
      [claudeResult({ is_error: true, result: "You've hit your limit · resets 3pm (UTC)" })],
      {},
      { ending: "outage", retry_at: "2027-01-04T15:00:00.000Z" },
    ],
    [
      "claude",
      [
        { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt: NOW.ms / 1000 + 60 } },
        claudeResult({ is_error: true }),
      ],
      {},
      { ending: "outage", retry_at: "2027-01-04T12:01:00.000Z" },
    ],
    [
      "claude",
      [claudeResult({ is_error: true, api_error_status: 529, result: "Busy" })],
      { code: 1 },
      { ending: "outage" },
    ],
    ["claude", [claudeResult({ is_error: true, result: "Prompt is too long" })], { code: 1 }, { ending: "failed" }],
    ["claude", [{ type: "result", subtype: "error_max_turns" }], {}, { ending: "failed" }],
    ["claude", [claudeResult({ result: "I mended the 401 and the rate limit error." })], {}, { ending: "done" }],
    ["claude", [], {}, { ending: "failed", note: "claude ended without a result." }],
    ["claude", [], { code: 1, stderr: "error: unknown option '--tools'" }, { ending: "outage" }],
    [
      "claude",
      [claudeResult()],
      { code: null, signal: "SIGKILL" },
      { ending: "failed", note: "claude was killed by SIGKILL." },
    ],
    ["claude", [], { code: null, timedOut: true }, { ending: "timeout" }],
    ["claude", [claudeResult()], { code: null, timedOut: true }, { ending: "done" }],
    ["pi", [piMessage({ stopReason: "toolUse" })], { code: null, timedOut: true }, { ending: "timeout" }],
    ["claude", [], { code: null, timedOut: true, slept: true }, { ending: "outage" }],
    ["codex", [codexFailure("unexpected status 401 Unauthorized")], { code: 1 }, { ending: "outage", auth: true }],
    [
      "codex",
      [codexFailure("Your refresh token was already used. Please log out and sign in again.")],
      { code: 1 },
      { auth: true },
    ],
    ["codex", [codexFailure("Your input exceeds the context window of 401 tokens")], { code: 1 }, { ending: "failed" }],
    [
      "codex",
      [{ type: "error", message: "Reconnecting... waiting for network" }],
      { code: null, timedOut: true },
      { ending: "outage" },
    ],
    ["pi", [piMessage({ stopReason: "error", errorMessage: "401 nope" })], {}, { ending: "outage", auth: true }],
    ["pi", [piMessage({ stopReason: "error", errorMessage: "Connection error." })], {}, { ending: "outage" }],
    ["pi", [piMessage({ stopReason: "error", errorMessage: "429" }), piMessage()], {}, { ending: "done" }],
    ["pi", [piMessage({ stopReason: "length" })], {}, { ending: "failed" }],
    [
      "hermes",
      [{ failed: true, failure: "Error code: 429", session_id: "s_1" }],
      {},
      { ending: "outage", runtime: { hermes_session_id: "s_1" } },
    ],
    ["hermes", [{ completed: false }], { code: 2 }, { ending: "failed" }],
  ])("%s, after %j and %j", (name, events, exit, outcome) => expect(ended(name, events, exit)).toMatchObject(outcome))

  it("is a valid outcome whatever a CLI prints", () => {
    const type = fc.constantFrom(
      "result",
      "assistant",
      "system",
      "rate_limit_event",
      "message_end",
      "turn.completed",
      "turn.failed",
      "item.completed",
    )
    const any = fc.jsonValue({ maxDepth: 2 })
    const event = fc.oneof(
      any,
      fc.record({
        type,
        message: any,
        usage: any,
        result: any,
        error: any,
        item: any,
        total_cost_usd: any,
        is_error: any,
      }),
    )
    fc.assert(
      fc.property(fc.constantFrom(...Object.keys(PRESET_BY_NAME)), fc.array(event), (name, events) =>
        S.is(Outcome)(ended(name, events)),
      ),
      { seed: 1, numRuns: 300 },
    )
  })
})

it.each([
  ["Claude AI usage limit reached|1799067600", "2027-01-04T13:00:00.000Z"],
  ["resets 3am (America/New_York)", "2027-01-05T08:00:00.000Z"],
  ["resets Jan 6, 12pm (UTC)", "2027-01-06T12:00:00.000Z"],
  ["or try again at 3:45 PM.", "2027-01-04T14:45:00.000Z"],
  ["try again at Jan 7th, 2027 12:05 AM.", "2027-01-06T23:05:00.000Z"],
  ["Try again in 2 hours 5 minutes.", "2027-01-04T14:05:00.000Z"],
  ["Try again in ~42 min.", "2027-01-04T12:42:00.000Z"],
  ["Please try again in 1.5s.", "2027-01-04T12:00:01.500Z"],
  ["blocked until 2027-01-05T00:00:00Z", "2027-01-05T00:00:00.000Z"],
  ["resets 3pm (Nowhere/Land)", undefined],
  ["try again in 400 days", undefined],
  ["try again later", undefined],
])("%j resets at %s", (text, at) => expect(plausibleReset(resetIn(text, NOW), NOW)).toBe(at))

it("any message gives no reset time, or one in the next eight days", () => {
  const words = [
    "resets ",
    "try again in ",
    "again at ",
    "Jan ",
    "Foo ",
    "99",
    "3",
    ":",
    "pm",
    " (UTC)",
    " hours ",
    ".",
  ]
  const stamps = ["limit reached|", "9999999999", "2027-01-05T00:00Z", "2027-19-45T99:00Z", "error 429"]
  const message = fc.array(fc.oneof(fc.constantFrom(...words, ...stamps), fc.string({ maxLength: 2 })))
  const holds = (pieces) => {
    const at = plausibleReset(resetIn(pieces.join(""), NOW), NOW)
    return at === undefined || (at > "2027-01-04T12:00" && at <= "2027-01-12T12:00:00.000Z")
  }
  fc.assert(fc.property(message, holds), { seed: 1, numRuns: 2000 })
})

describe("the capability bundle", () => {
  const args = (name, more) =>
    PRESET_BY_NAME[name]
      .args({
        agent: agentNamed(name, []),
        access: "write",
        capability: CAPABILITY,
        confined: true,
        folders: [],
        prompt: "P",
        promptFile: "/p",
        resultFile: "/r",
        ...more,
      })
      .join(" ")

  it("limits each CLI's tools", () => {
    const capability = { ...CAPABILITY, allowed_tools: ["read", "shell"] }
    expect(args("claude", { capability })).toContain("--tools Read,Bash ")
    expect(args("pi", { capability })).toMatch(/--tools read,ls,bash$/)
    expect(args("codex", { capability })).toContain('web_search="disabled"')
    expect(args("hermes", { capability: { ...capability, profile: "coder", skills: ["tdd"] } })).toBe(
      "-p coder -z P --usage-file /r -t file,terminal -s tdd",
    )
  })

  it("gives a reader no tool that edits or runs, whatever it allows", () => {
    expect(args("claude", { access: "read" })).toContain("--tools Read,Grep,Glob ")
    expect(args("pi", { access: "read" })).toMatch(/--tools read,ls,grep,find$/)
    expect(args("codex", { access: "read", confined: false })).toContain("--sandbox read-only")
    expect(args("hermes", { access: "read" })).toMatch(/-t file$/)
  })
})

it("takes only tokens and times from an agent's copy of a login", () => {
  const login = {
    a: { type: "oauth", access: "old", refresh: "old", expires: 1, base_url: "https://a" },
    b: { key: "k" },
    pool: [{ access_token: "old" }],
  }
  const copy = {
    a: { type: "x", access: "new", refresh: "!run me", expires: 2, base_url: "https://b" },
    c: { key: "!run me" },
    pool: [{ access_token: "new" }, {}],
  }
  expect(withRefreshedTokens(login, copy)).toEqual({
    ...login,
    a: { ...login.a, access: "new", expires: 2 },
    pool: [{ access_token: "new" }],
  })
})

it.each([
  [
    ["./agent", "x"],
    ["/a b", "x"],
  ],
  [
    ["node", "--no-warnings", "tools/agent.js"],
    ["node", "--no-warnings", "/a b"],
  ],
  [
    ["sh", "-c", "./agent --fast > out"],
    ["sh", "-c", "'/a b' --fast > out"],
  ],
  [
    ["bash", "-lc", "A=1 exec python3 agent.py"],
    ["bash", "-lc", "A=1 exec python3 '/a b'"],
  ],
  [
    ["sh", "-c", "cat  >log; ./judge.sh"],
    ["sh", "-c", "cat  >log; '/a b'"],
  ],
  [["sh", "-c", "echo x > ./notes"], undefined],
  [["aider", "./notes"], undefined],
  [sh(`"/my dir/x" --flag && timeout 60 bash '/y' > out`), sh(`'/a b' --flag && timeout 60 bash '/a b' > out`)],
  [sh(". ./env; if true; then $HOME/bin/x 2>&1; fi"), sh(". '/a b'; if true; then '/a b' 2>&1; fi")],
  [sh(`echo 'a; ./x' "b | ./y" >> ./log; X=1 cat /secret; time make`), undefined],
  [sh(`echo ${"word ".repeat(5000)} it's`), undefined],
])("moves the script of %j", (argv, moved) => expect(withScriptsMoved(argv, () => "/a b")).toEqual(moved ?? argv))

it("leaves any shell line as it was typed where no script moves", () => {
  const piece = fc.constantFrom(
    "./a",
    "node",
    " ",
    "\t",
    "'",
    '"',
    "\\",
    ";",
    "&",
    ">",
    "$(",
    ")",
    "`",
    "\n",
    "A=1",
    "$&",
  )
  const holds = (pieces) => withScriptsMoved(sh(pieces.join("")), () => null)[2] === pieces.join("")
  fc.assert(fc.property(fc.array(fc.oneof(piece, fc.string()), { maxLength: 30 }), holds), { seed: 1, numRuns: 1000 })
})

it("hears the same output wherever its bytes are cut into chunks", () => {
  const piece = fc.constantFrom(`${JSON.stringify(claudeResult({ result: "日本😀" }))}\n`, "\n", "{", "é", "\r\n")
  const hear = (bytes, size) => {
    const { onStdout, end } = listen(PRESET_BY_NAME.claude, undefined)
    for (let at = 0; at < bytes.length; at += size) onStdout(bytes.subarray(at, at + size))
    return end()
  }
  const holds = (pieces, size) => {
    const bytes = Buffer.from(pieces.join(""))
    expect(hear(bytes, size)).toEqual(hear(bytes, Infinity))
    expect(hear(bytes, size).stdout).toBe(pieces.join("").replace(/\n$/, ""))
  }
  fc.assert(fc.property(fc.array(piece), fc.integer({ min: 1, max: 9 }), holds), { seed: 1, numRuns: 300 })
})
