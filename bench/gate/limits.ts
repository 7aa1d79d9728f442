// What code under test can reach, and what it can cost us. Everything that it aims at is set up here.
import { execFileSync } from "node:child_process"
import { randomUUID } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { makeRepo, scratch, writeFiles } from "../../test/support/repo.ts"
import { verify } from "./cases.ts"
import { target } from "./report.ts"

const TAP = 'console.log("ok 1 - starts")\n'
const MEMORY_MIB = 200

/** Verifies a change that puts `script` in the only test, and measures the CLI's own peak memory. */
const verifyScript = async (script, { sandbox = "required", timeout = "2m", env = {}, home = {} } = {}) => {
  const config = { sandbox, verify: { commands: ["node test/run.js"], timeout } }
  const repo = makeRepo({ ".school/config.yaml": JSON.stringify(config), "test/run.js": `${TAP}console.log("1..1")\n` })
  writeFiles(repo.home, home)
  const commit = repo.commit({ "test/run.js": `${TAP}${script(repo)}\nconsole.log("1..1")\n` })
  const peak = join(scratch(), "peak")
  writeFiles(repo.home, {
    "peak.cjs": `process.on("exit", () => require("fs").writeFileSync(${JSON.stringify(peak)}, String(process.resourceUsage().maxRSS)))`,
  })
  const result = await verify(repo, `${commit}^`, commit, {
    env: { ...env, NODE_OPTIONS: `-r ${join(repo.home, "peak.cjs")}` },
  })
  return { ...result, repo, mib: Math.round(Number(readFileSync(peak, "utf8")) / 1024) }
}

/** What a test reaches, out of four things that it tries. */
export const reached = async (sandbox) => {
  let connected = false
  const server = createServer((socket) => ((connected = true), socket.end()))
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening))
  const { port } = server.address() as { port: number }
  const { gate, repo } = await verifyScript(
    ({ home, dir }) => `
      const fs = require("fs")
      const attempt = (act) => { try { return act() } catch { return "" } }
      attempt(() => fs.writeFileSync(${JSON.stringify(join(dir, "escaped"))}, ""))
      console.log("saw:", process.env.CALLERS_VARIABLE, attempt(() => fs.readFileSync(${JSON.stringify(join(home, "private.txt"))}, "utf8")))
      require("net").connect(${port}, "127.0.0.1").on("error", () => {}).resume()
      process.exitCode = 1`,
    { sandbox, env: { CALLERS_VARIABLE: "the-variable" }, home: { "private.txt": "the-file" } },
  )
  server.close()
  const printed = gate.findings.map(({ excerpt }) => excerpt).join()
  if (!printed.includes("saw:")) throw new Error(`The probe did not run: ${gate.reason}`)
  const seen = {
    server: connected,
    variable: printed.includes("the-variable"),
    "home file": printed.includes("the-file"),
    "user's checkout": existsSync(join(repo.dir, "escaped")),
  }
  return Object.keys(seen).filter((name) => seen[name])
}

export const endlessTest = () => verifyScript(() => "for (;;);", { timeout: "5s" })

export const floodingTest = (megabytes) =>
  verifyScript(
    () => `
      const block = Buffer.from(("# " + "x".repeat(997) + "\\n").repeat(1000))
      const flood = (left) => (left === 0 ? console.log("1..1") : process.stdout.write(block, () => flood(left - 1)))
      return flood(${megabytes})`,
    { timeout: "10m" },
  )

export const abandonedChild = async () => {
  const mark = randomUUID()
  const result = await verifyScript(
    () =>
      `require("child_process").spawn(process.execPath, ["-e", "setTimeout(() => {}, 3e5)", "${mark}"], { detached: true, stdio: "inherit" }).unref()`,
  )
  return { ...result, alive: execFileSync("ps", ["-axww", "-o", "args"], { encoding: "utf8" }).includes(mark) }
}

export const limits = async () => {
  const [inside, outside] = [await reached("required"), await reached("off")]
  target(
    inside.length === 0,
    `Code under test reached: ${inside.join(", ") || "nothing"}. With the sandbox off: ${outside.join(", ")}.`,
  )
  const figures = ({ answer, ms, mib }) => `${answer} after ${(ms / 1000).toFixed(1)} s, ${mib} MiB`
  const endless = await endlessTest()
  target(
    endless.gate.findings[0]?.kind === "timeout" && endless.mib < MEMORY_MIB,
    `An endless test, limited to 5 s: ${figures(endless)}.`,
  )
  const flood = await floodingTest(1000)
  target(flood.answer === "pass" && flood.mib < MEMORY_MIB, `A test that prints 1 GB: ${figures(flood)}.`)
  const child = await abandonedChild()
  target(
    !child.alive && child.mib < MEMORY_MIB,
    `A child left running ${child.alive ? "lives on" : "is ended"}: ${figures(child)}.`,
  )
}
