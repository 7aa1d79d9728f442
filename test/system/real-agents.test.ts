import { execFile } from "node:child_process"
import { realpathSync } from "node:fs"
import { promisify } from "node:util"
import { describe, expect, it } from "vitest"
import { scratch } from "../support/repo.ts"

// pi is a devDependency. Codex and Claude Code are too large for that: name their programs to test them as well.
const PROGRAMS = Object.entries({
  pi: "node_modules/.bin/pi",
  codex: process.env.SCHOOL_TEST_CODEX,
  claude: process.env.SCHOOL_TEST_CLAUDE,
}).filter(([, program]) => program !== undefined)

/** With a loopback and no other network, a scratch home and none of this machine's variables. */
const play = async (preset, program, scenario) => {
  const driver = [
    process.execPath,
    "--import",
    "tsx",
    "test/support/real-agent.ts",
    preset,
    realpathSync(program),
    scenario,
  ]
  const isolation = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
  const env = { PATH: process.env.PATH, HOME: scratch() }
  return JSON.parse((await promisify(execFile)("bwrap", [...isolation, ...driver], { env })).stdout)
}

describe.each(PROGRAMS)("the real %s, against a scripted model", { timeout: 400_000 }, (preset, program) => {
  it("takes minimist's prototype pollution to an accepted branch, as author and as both judges", async () => {
    const played = await play(preset, program, "fix")
    const story = JSON.stringify(played, null, 1)
    expect(played.route.envelope.judgment, story).toMatchObject({
      accepted: true,
      cto_verdict: "PASS",
      coo_verdict: "PASS",
    })
    expect(played.route.gate.checks).toContainEqual(expect.objectContaining({ name: "proof", status: "pass" }))
    expect(played.changed).toEqual(["index.js", "test/constructor.js"])
    expect(played.wholeIssue).toBe(true)
    expect(played.reports).toEqual(["setKey followed `constructor` to a prototype.\n"])
    expect(played.ended).toMatchObject([{ ending: "done", note: "mended" }])
    expect(played.ended[0].usage.input_tokens).toBeGreaterThanOrEqual(900)
    expect(played.agent[3]).toMatch(/# pass +1[^]*token=\[]/)
    expect(played.judges.map(([, wrote]) => wrote)).toEqual(
      Array(2).fill(expect.stringMatching(/not found|no such tool|failed to write|read-only/i)),
    )
    expect(played.leftInHome).toEqual([])
  })

  it("is out, and uses no attempt, when the model answers 401", async () => {
    const { route, ended, changed, logs } = await play(preset, program, "401")
    expect(ended[0], logs.join("\n")).toMatchObject({ ending: "outage", auth: true })
    expect(route).toMatchObject({ attempt: 0, envelope: { outcome: { failure_mode: "auth" } } })
    expect(changed).toBeNull()
  })

  if (preset === "claude")
    it("gives its cost when its time is up", async () => {
      const { ended, logs } = await play(preset, program, "hang")
      expect(ended[0].ending, logs.join("\n")).toBe("timeout")
      expect(ended[0].usage.usd).toBeGreaterThan(0)
    })
})
