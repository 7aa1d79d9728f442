import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { redact, redactor, redactValue, secretValues } from "../../src/domain/redaction.ts"

const BODY = "Zq7Xk2Lm9Pw4Rt6Yb8Nc3Vd5Fg1Hj0Ks2Ae4"
const SECRETS = [
  "ghp_",
  "ghs_",
  "github_pat_",
  "sk-or-v1-",
  "sk-ant-api03-",
  "sk-",
  "npm_",
  "xoxb-",
  "Bearer ",
  "Authorization: Basic ",
  "API_KEY=",
].map((prefix) => prefix + BODY)
const HOMES = ["/home/someone", "/Users/someone/code", "C:\\Users\\someone\\code", "file:///home/someone/a.js"]

test.each([
  ["at /home/someone/app/a.js:3", "at ~/app/a.js:3"],
  ["/root/.npm and /rootfs", "~/.npm and /rootfs"],
  [`{"log":"x\\nsk-${BODY}\\n/Users/someone"}`, '{"log":"x\\n[redacted]\\n~"}'],
  ["Authorization: Bearer abcdef", "Authorization: Bearer [redacted]"],
  ["https://me:hunter2@example.com/r.git", "https://[redacted]@example.com/r.git"],
  [`-----BEGIN RSA ${"PRIVATE"} KEY-----\n${BODY}`, "[redacted]"],
])("%s is removed", (text, expected) => expect(redact(text)).toBe(expected))

test.each([
  "src/home/index.ts",
  "the task-abcdefghijklmnopqrstuvwxyz branch",
  "token: unexpectedIdentifier",
  "a".repeat(40),
  "a bearer instrument",
])("%s is left as it is", (text) => expect(redact(text)).toBe(text))

test("a value from our own environment is removed whatever its shape", () => {
  const values = secretValues(
    { MY_API_KEY: 'plain "words"', LOGIN: "passed-on-value", EDITOR: "some-editor", MODE: "research" },
    ["LOGIN", "MODE"],
  )
  expect(values).not.toContain("research")
  const scrub = redactor({ values, homes: ["/srv/people/someone"] })
  expect(scrub(JSON.stringify('plain "words" passed-on-value some-editor /srv/people/someone/x'))).toBe(
    '"[redacted] [redacted] some-editor ~/x"',
  )
  expect(redactValue({ notes: ["passed-on-value"], count: 1 }, scrub)).toEqual({ notes: ["[redacted]"], count: 1 })
})

test("redaction is idempotent and leaves no planted secret or home path", () => {
  const planted = fc.tuple(
    fc.string(),
    fc.constantFrom(" ", "\n", "\\n", '"', "(", "="),
    fc.constantFrom(...SECRETS, ...HOMES),
    fc.constantFrom(" ", "\n", '"', ")"),
  )
  const texts = fc.array(planted, { minLength: 1, maxLength: 6 }).map((parts) => parts.flat().join(""))
  fc.assert(
    fc.property(texts, (text) => {
      const once = redact(text)
      expect(once).not.toMatch(new RegExp(`${BODY}|someone`))
      expect(redact(once)).toBe(once)
    }),
    { seed: 3, numRuns: 2000 },
  )
})

// A quadratic pattern would need hours for each of these, so finishing is the proof.
test.each(["a", "eyJ", "sk-", "ghp_", "://", "://a:", "/home/", "bearer ", "token=", "-----BEGIN ", " "])(
  "12 MB of %j is scanned",
  (unit) => {
    expect(redact(`${unit.repeat(12e6 / unit.length)} ghp_${BODY}`).endsWith("[redacted]")).toBe(true)
  },
)
