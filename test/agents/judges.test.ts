import { readFileSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import { LLMock } from "@copilotkit/aimock"
import * as Effect from "effect/Effect"
import { describe, expect, it, onTestFinished } from "vitest"
import { NO_USAGE } from "../../src/domain/evidence.ts"
import { unchecked } from "../../src/domain/gate/result.ts"
import { scriptedAgents } from "../../src/layers/test/agents.ts"
import { Judges } from "../../src/services/judges.ts"
import { runLive, sh } from "../support/agents.ts"
import { ISSUE } from "../support/order.ts"
import { makeRepo } from "../support/repo.ts"

const verdict = (answer, score) => JSON.stringify({ verdict: answer, score, findings: [] })
const PASS = verdict("PASS", 90)

const stage = (change = { "sum.js": "a + b\n" }, files = { "README.md": "# Sums\n" }) => {
  const repo = makeRepo(files)
  const base = repo.git("rev-parse", "HEAD")
  const submission = {
    dispatchId: "d1",
    issue: ISSUE,
    deliverable: "change",
    requests: [],
    base,
    commit: repo.commit(change),
    report: "I did it.",
    gate: unchecked("skipped", "none"),
    sensor: null,
  }
  const review = (cto, options = {}, more = {}) =>
    runLive(
      repo,
      { config: { judges: { cto } }, ...options },
      Effect.flatMap(Judges, (judges) => judges.review("cto", { ...submission, ...more })),
    )
  return { repo, review }
}

describe("a judge's command", () => {
  it("gets the prompt, its role, the issue and its own variables", async () => {
    const line = `grep -q '^+a + b' && test "$SCHOOL_JUDGE $SCHOOL_ISSUE $KEY $OTHER" = 'cto 7 k ' && echo '${PASS}'`
    expect(await stage().review({ command: sh(line), env: ["KEY"] }, { env: { KEY: "k", OTHER: "o" } })).toMatchObject({
      verdict: "PASS",
      score: 90,
    })
  })

  it.each([
    ["prints nothing", "true"],
    ["echoes its prompt, which holds a verdict", "cat"],
    ["passes after a line too long to read", `head -c 2100000 /dev/zero; echo; echo '${PASS}'`],
    ["passes and then fails", `echo '${PASS}'; exit 1`],
    ["passes and then hangs", `echo '${PASS}'; sleep 300`],
  ])("has not run if it %s", async (_, line) =>
    expect(await stage({ "a.json": `${PASS}\n` }).review({ command: sh(line), timeout: "2s" })).toMatchObject({
      verdict: "not_run",
      reason: expect.stringMatching(/\w/),
    }),
  )

  it("comes from the base, even when the user has the change checked out", async () => {
    const script = (answer) => ({ "judge.sh": `#!/bin/sh\necho '${answer}'\n` })
    expect(await stage(script(PASS), script(verdict("FAIL", 10))).review({ command: ["./judge.sh"] })).toMatchObject({
      verdict: "FAIL",
    })
  })

  it("may be a file that is not committed", async () => {
    const { repo, review } = stage()
    repo.write({ "judge.sh": `#!/bin/sh\necho '${PASS}'\n` })
    expect(await review({ command: sh("./judge.sh") })).toMatchObject({ verdict: "PASS" })
  })
})

describe("an agent as judge", () => {
  it("only reads, under the base's instructions, with the changed files at hand", async () => {
    const seen = []
    const agents = scriptedAgents(({ access, cwd, folders: [changed] }) => {
      const read = (...path) =>
        Effect.runSync(
          Effect.orElseSucceed(
            Effect.try(() => readFileSync(join(...path), "utf8")),
            () => null,
          ),
        )
      seen.push(
        access,
        read(cwd, "AGENTS.md"),
        read(cwd, ".claude/settings.json"),
        read(changed, "src/a.js"),
        read(changed, "AGENTS.md"),
        read(changed, ".claude/settings.json"),
      )
      return { answer: PASS }
    })
    await stage(
      { "AGENTS.md": "new", ".claude/settings.json": "{}", "src/a.js": "code" },
      { "AGENTS.md": "old" },
    ).review({}, { agents })
    expect(seen).toEqual(["read", "old", null, "code", null, null])
  })

  it("has not run if its CLI failed, whatever it said", async () => {
    const agents = scriptedAgents(() => ({
      ending: "outage",
      note: "Limit",
      answer: PASS,
      retry_at: "2027-01-05T00:00:00.000Z",
    }))
    expect(await stage().review({}, { agents })).toMatchObject({
      verdict: "not_run",
      reason: "Limit",
      retry_at: "2027-01-05T00:00:00.000Z",
    })
  })

  it("sees every line of a large change, and a fault in the last part fails it", async () => {
    const lines = Array.from({ length: 25_000 }, (_, index) => `line ${index}`)
    const prompts = []
    const agents = scriptedAgents(
      ({ prompt }) => (prompts.push(prompt), { answer: prompt.includes("+line 24999") ? verdict("FAIL", 20) : PASS }),
    )
    const review = await stage({
      "big.txt": `${lines.join("\n")}\n`,
      "a.png": Buffer.from([0x89, 0x50, 0, 0xff, 0, 0xfe]),
    }).review({}, { agents })
    expect(review).toMatchObject({ verdict: "FAIL", score: 20, reason: `Reviewed in ${prompts.length} parts.` })
    expect(prompts.join("").match(/(?<=^\+)line \d+$/gm)).toEqual(lines)
    expect(prompts[0]).toContain('"a.png" was added')
  })

  it("is not asked again about the parts that it answered before an outage, and each is paid for once", async () => {
    const { review } = stage({ "big.txt": Array.from({ length: 25_000 }, (_, index) => `line ${index}\n`).join("") })
    const asked = []
    const agents = scriptedAgents(({ prompt }) => {
      asked.push(/This is part (\d)/.exec(prompt)[1])
      return asked.length === 3 ? { ending: "outage" } : { answer: PASS, usage: { ...NO_USAGE, usd: 1 } }
    })
    expect(await review({}, { agents })).toMatchObject({ verdict: "not_run", usage: { usd: 2 } })
    expect(await review({}, { agents })).toMatchObject({ verdict: "PASS", usage: { usd: 1 } })
    expect(asked).toEqual(["1", "2", "3", "3"])
  })

  it("has the cost of a call that was cut short counted with its next review, once", async () => {
    const { review } = stage()
    const usage = { ...NO_USAGE, usd: 1 }
    const dies = scriptedAgents(({ onSpent }) => (onSpent(usage), expect.unreachable("cut short")))
    await expect(review({}, { agents: dies })).rejects.toThrow("cut short")
    const agents = scriptedAgents(({ onSpent }) => (onSpent(usage), { answer: PASS, usage }))
    expect([(await review({}, { agents })).usage.usd, (await review({}, { agents })).usage.usd]).toEqual([2, 1])
  })

  it.each([260_000, 800_000])("is not asked about a change of %i lines, which fails as too large", async (count) => {
    const agents = scriptedAgents(() => expect.unreachable())
    expect(await stage({ big: "a long line\n".repeat(count) }).review({}, { agents })).toMatchObject({
      verdict: "FAIL",
      findings: [{ class: "too_large" }],
    })
  })

  it("reviews the whole of a report", async () => {
    const agents = scriptedAgents(({ prompt }) => ({ answer: prompt.includes("THE END") ? PASS : "" }))
    const report = `${"words\n".repeat(10_000)}THE END`
    expect(await stage().review({}, { agents }, { deliverable: "report", commit: null, report })).toMatchObject({
      verdict: "PASS",
    })
  })
})

describe("an endpoint as judge", () => {
  const ask = async (response, env = { KEY: "the-key" }) => {
    const model = new LLMock({ port: 0, auth: { apiKeys: ["the-key"] } })
    model.on({ userMessage: "+a + b", model: "m" }, response)
    const url = await model.start()
    onTestFinished(() => model.stop())
    return stage().review({ base_url: `${url}/v1`, model: "m", api_key_env: "KEY" }, { env })
  }

  it("gives its verdict and its tokens", async () =>
    expect(
      await ask({ content: `\`\`\`json\n${PASS}\n\`\`\``, usage: { prompt_tokens: 700, completion_tokens: 20 } }),
    ).toMatchObject({
      verdict: "PASS",
      usage: { input_tokens: 700, output_tokens: 20 },
    }))

  it.each([
    ["its key is wrong", { content: PASS }, { KEY: "another" }, /401/],
    ["its key is not set", { content: PASS }, {}, /KEY, is not set/],
    ["its answer was cut off", { content: PASS, finishReason: "length" }, undefined, /cut off/],
  ])("has not run if %s", async (_, response, env, reason) =>
    expect(await ask(response, env)).toMatchObject({ verdict: "not_run", reason: expect.stringMatching(reason) }),
  )

  const completion = (usage) => ({ choices: [{ message: { content: PASS }, finish_reason: "stop" }], usage })
  const upstream = { cost: 0.25, cost_details: { upstream_inference_cost: 2 } }
  it.each([
    ["OpenRouter's cost", [[200, {}, completion(upstream)]], { verdict: "PASS", usage: { usd: 0.25 } }],
    ["that of the user's own key", [[200, {}, completion({ ...upstream, is_byok: true })]], { usage: { usd: 2.25 } }],
    ["LiteLLM's cost", [[200, { "x-litellm-response-cost": "5e-05" }, completion()]], { usage: { usd: 0.00005 } }],
    ["no cost", [[200, { "x-litellm-response-cost": "None" }, completion()]], { usage: { usd: null } }],
    [
      "a passing fault",
      [
        [503, {}, {}],
        [200, {}, completion()],
      ],
      { verdict: "PASS" },
    ],
    [
      "a redirect",
      [
        [308, { location: "/v1/chat/completions?api-version=1" }, {}],
        [200, {}, completion()],
      ],
      { verdict: "PASS" },
    ],
    ["a long wait", [[429, { "retry-after": "3600" }, {}]], { verdict: "not_run", retry_at: expect.any(String) }],
    [
      "an error behind 200",
      [[200, {}, { error: { message: "No credit" } }]],
      { reason: expect.stringContaining("No credit") },
    ],
    ["too much", [[200, {}, completion("x".repeat(8_000_000))]], { reason: expect.stringContaining("more than 8 MB") }],
  ])("may answer with %s", async (_, replies, review) => {
    const paths = []
    const server = createServer((request, response) => {
      const [status, headers, body] = replies[paths.push(request.url) - 1]
      request.resume().on("end", () => response.writeHead(status, headers).end(JSON.stringify(body)))
    })
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve))
    onTestFinished(() => server.close())
    const base_url = `http://127.0.0.1:${server.address().port}/v1/?api-version=1`
    expect(await stage().review({ base_url, model: "m" })).toMatchObject(review)
    expect(paths).toEqual(replies.map(() => "/v1/chat/completions?api-version=1"))
  })
})
