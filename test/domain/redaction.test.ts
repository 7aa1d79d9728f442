import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { privateHosts, redact, redactor, secretValues } from "../../src/domain/redaction.ts"
import { scrub } from "../../src/domain/state/scrub.ts"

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
  [`\x1b[31mghp_${BODY} \x1b[1m/home/someone -I/Users/someone`, "\x1b[31m[redacted] \x1b[1m~ -I~"],
  [`ghs_12345_${BODY} SECRET_KEY=${BODY}`, "[redacted] SECRET_KEY=[redacted]"],
  [`https://${BODY}@example.com and ssh://git@example.com`, "https://[redacted]@example.com and ssh://git@example.com"],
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
  "def test_weighs_each_item_in_the_basket():",
])("%s is left as it is", (text) => expect(redact(text)).toBe(text))

test("a value from our own environment is removed whatever its shape", () => {
  const values = secretValues(
    { MY_API_KEY: 'plain "words"', LOGIN: "passed-on-value", EDITOR: "some-editor", MODE: "research" },
    ["LOGIN", "MODE"],
  )
  expect(values).not.toContain("research")
  const hide = redactor({ values, homes: ["/srv/people/someone"] })
  expect(hide(JSON.stringify('plain "words" passed-on-value some-editor /srv/people/someone/x'))).toBe(
    '"[redacted] [redacted] some-editor ~/x"',
  )
})

test("a plain word is a secret only where its name says so", () =>
  expect(
    secretValues({ SECRETS_PROVIDER: "environment", SECRET_KEY_BASE: "0a1b2c3d4e", DB_PASSWORD: "sunshine" }),
  ).toEqual(["0a1b2c3d4e", "sunshine"]))

test("a secret that is one of our own words leaves our own fields alone", () =>
  expect(
    scrub({ intent: "research", note: "research", status: "/home/someone" }, redactor({ values: ["research"] })),
  ).toEqual({ intent: "research", note: "[redacted]", status: "~" }))

const onThisMachine = redactor({
  homes: ["/srv/al/"],
  places: { repo: ["/srv/al/acme (old)"], cache: ["/scratch/al"], tmp: ["/tmp"] },
  hosts: privateHosts(
    { https_proxy: "me:pw@proxy.corp.example:3128", OPENAI_BASE_URL: "http://10.20.30.40/v1", ALL_PROXY: "localhost" },
    "build-07",
  ),
})

test.each([
  ["mkdir '/srv/al/acme (old)/home/a.js' in /srv/al.", "mkdir '[repo]/home/a.js' in ~."],
  ["file:///scratch/al/school and /tmp/x", "file://[cache]/school and /tmp/x"],
  ["/srv/alice and lib/srv/al", "/srv/alice and lib/srv/al"],
  ["ENOTFOUND proxy.corp.example, http://10.20.30.40/v1, localhost", "ENOTFOUND [host], http://[host]/v1, localhost"],
  ["ssh: build-07.corp.example.", "ssh: [host]."],
  ["me@build-07.(none), build-070, example.com/me/build-07", "me@[host].(none), build-070, example.com/me/build-07"],
])("this machine's folders and hosts are hidden in %j", (text, expected) =>
  expect([onThisMachine(text), onThisMachine(expected)]).toEqual([expected, expected]),
)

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
