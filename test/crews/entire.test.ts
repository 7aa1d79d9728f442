import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { readReview } from "../../src/domain/entire.ts"
import { baseLayer } from "../../src/layers/base.ts"
import { enableEntireTracking, entireTracking } from "../../src/layers/entire/tracking.ts"
import { entireProject } from "../support/crews.ts"
import { PASSES, sampleProject, SOLVES } from "../support/sample.ts"

const COUNTS = "1 agent(s) done — 1 succeeded, 0 failed, 0 cancelled"
const read = (text) => readReview(`# claude-code review\n\n${text}\n${COUNTS}\n`, ["src/a.ts"])

describe("a review", () => {
  it.each([
    ["approve", "pass", []],
    ["**Verdict:** Approve with nits — fine.\nHigh: none", "pass", []],
    ["", "unavailable", []],
    ["API Error: Connection error.", "unavailable", []],
    ["Approve buttons are drawn twice, I think", "unavailable", []],
    ["approve\n# codex review\n**Failed:** `exit status 1`", "unavailable", []],
    ["request changes: it is wrong", "findings", ["MEDIUM correctness null"]],
    [
      "approve with nits\n- [low] src/a.ts:3 unused import\n- **[High]** `src/a.ts:9` SQL injection",
      "findings",
      ["HIGH security src/a.ts", "LOW unused_code src/a.ts"],
    ],
    ["Medium: ./src/a.ts:1 may be null\nMedium: ./src/a.ts:1 may be null", "findings", ["MEDIUM types src/a.ts"]],
    [
      '```json\n[{"file":"src/a.ts","line":2,"summary":"Off by one"}]\n```',
      "findings",
      ["MEDIUM correctness src/a.ts"],
    ],
    ["approve\n- [high] src/other.ts:1 not this change's", "pass", []],
  ])("%j is %s", (text, status, findings) => {
    const reading = read(text)
    expect([reading.status, reading.findings.map((found) => `${found.severity} ${found.class} ${found.file}`)]).toEqual(
      [status, findings],
    )
  })

  it("is bounded whatever it holds, and passes only on a verdict", () => {
    const text = fc.array(
      fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("```", "\n- [high] ", "[{}]", "a.ts:1", "\n")),
    )
    const holds = (pieces) => {
      const { status, findings } = read(pieces.join(""))
      return status !== "pass" && findings.every(({ summary }) => summary.length <= 500 && !summary.includes("\n"))
    }
    fc.assert(fc.property(text, holds), { seed: 7, numRuns: 300 })
    expect(read(Array.from({ length: 999 }, (_, line) => `- [low] a.ts:${line} x`).join("\n")).findings).toHaveLength(
      50,
    )
  })
})

describe.concurrent("the sensor", () => {
  it("shows its findings to the judges and in explain, under the base's instructions, and blocks nothing", async () => {
    const knows = ["sh", "-c", `grep -q "unused export" && exec ${PASSES[0]} -c "$0"`, PASSES[2]]
    const project = entireProject(
      'echo "request changes"; echo "- [high] src/f1.js:1 unused export, says $(cat CLAUDE.md) $GITHUB_TOKEN."',
      {
        agent: `${SOLVES}; echo the change > CLAUDE.md`,
        files: { "CLAUDE.md": "the base\n" },
        issues: { 1: "---\nlabels: harness-change\n---\n# Add a feature\n" },
        config: { judges: { cto: { command: knows }, coo: { command: knows } } },
      },
    )
    const { json, stderr } = await project.school(["run", "--json"], { GITHUB_TOKEN: "ours-alone" })
    const [{ state, envelope }] = json().results
    expect(state).toBe("accepted")
    expect(envelope.verification.entire).toEqual({
      status: "findings",
      finding_classes: ["unused_code"],
      finding_count: 1,
    })
    expect(stderr).toContain("Entire")
    expect((await project.school(["explain", "1"])).stdout.replace(/\s+/g, " ")).toContain(
      "unused export, says the base .",
    )
    expect(project.git("status", "--porcelain")).toBe("?? .school/")
  })

  it.each([
    ["gives no verdict", "echo 'API Error: 401'", {}, "no verdict"],
    ["fails", "exit 1", {}, "exited with code 1"],
    ["hangs", "sleep 300", { timeout: "1s" }, "within 1s"],
  ])("is unavailable when Entire %s", async (_, reviewer, entire, words) => {
    const { json, stderr } = await entireProject(reviewer, { entire }).school(["run", "--json"])
    expect(json().results).toMatchObject([
      { state: "accepted", envelope: { verification: { entire: { status: "unavailable" } } } },
    ])
    expect(stderr).toContain(words)
  })

  it("is skipped where Entire is not installed, with one warning", async () => {
    const project = sampleProject({ issues: { 1: "# Add one\n", 2: "# Add two\n" }, config: { entire: {} } })
    const { json, stderr } = await project.school(["run", "--json"])
    expect(json().results.map(({ envelope }) => envelope.verification.entire.status)).toEqual(["skipped", "skipped"])
    expect(stderr.match(/warning: Entire is not installed/g)).toHaveLength(1)
  })

  it("turns tracking on when asked", async () => {
    const { dir, env } = entireProject("")
    const steps = Effect.all([entireTracking, Effect.zipRight(enableEntireTracking, entireTracking)])
    expect(await Effect.runPromise(Effect.provide(steps, baseLayer({ cwd: dir, env })))).toEqual(["off", "on"])
  })
})
