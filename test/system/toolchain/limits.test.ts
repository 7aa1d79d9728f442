import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { flake } from "../../support/nix-contract.ts"
import { makeRepo, scratch, writeFiles } from "../../support/repo.ts"

/** Verifies a change to the docs, and notes the most memory that the CLI itself used. */
const verify = async (files, env = {}) => {
  const repo = makeRepo(files)
  repo.git("checkout", "-qb", "change")
  repo.commit({ "README.md": "# Sample\n" })
  const folder = scratch()
  const note = `process.on("exit", () => require("fs").writeFileSync(__dirname + "/peak", "" + process.resourceUsage().maxRSS))`
  writeFiles(folder, { "note.cjs": note })
  const result = await repo.school(["verify", "--json"], { ...env, NODE_OPTIONS: `--require ${folder}/note.cjs` })
  return { ...result.json(), code: result.code, mebibytes: Number(readFileSync(join(folder, "peak"), "utf8")) / 1024 }
}
const running = (line) => ({ ".school/config.yaml": JSON.stringify({ verify: { commands: [line] } }) })
const PASSING = { "a.test.js": `require("node:test")("works", () => {})` }

describe("school verify", () => {
  it.each([
    ["short lines", "yes"],
    ["one line", "cat /dev/zero"],
    ["lines like results", "yes 'ok 1 - a test with a name of an ordinary length, over and over and over again'"],
  ])("stays under 200 MiB through a flood of %s", async (_, flood) => {
    const result = await verify({ ...PASSING, ...running(`${flood} | head -c 500000000; node --test`) })
    expect(result.project_gate).toBe("pass")
    expect(result.mebibytes).toBeLessThan(200)
  })

  it("ends a child that a test leaves running", async () => {
    const leave = `require("child_process").spawn("sleep", ["31337"], { detached: true, stdio: "ignore" }).unref()`
    expect((await verify({ "a.test.js": `require("node:test")("leaves", () => { ${leave} })` })).project_gate).toBe(
      "pass",
    )
    const commandOf = (pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, "utf8")
      } catch {
        return ""
      }
    }
    expect(readdirSync("/proc").map(commandOf)).not.toContain("sleep\u000031337\u0000")
  })

  it.each([
    ["a shell that does not evaluate", { ...PASSING, "flake.nix": flake("hello").slice(0, -3) }],
    ["no test command", { "notes.txt": "" }],
  ])("skips visibly on %s, and fails on it when strict", async (_, files) => {
    expect(await verify(files)).toMatchObject({ code: 3, project_gate: "skipped" })
    expect(await verify(files, { VERIFY_GATE_STRICT: "1" })).toMatchObject({ project_gate: "fail", needs_human: false })
  })
})
