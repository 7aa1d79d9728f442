// Stands in for FirstMate's `fm-spawn.sh` on the Orca backend. It refuses what the real one refuses.
// Files in its folder change it: `at-capacity`, `garble-meta`.
const { spawnSync } = require("node:child_process")
const fs = require("node:fs")
const { join } = require("node:path")
const { parseArgs } = require("node:util")

const [home, ...args] = process.argv.slice(2)
fs.appendFileSync(join(home, "calls"), `fm-spawn ${args.join(" ")}\n`)
const refuse = (message, code = 1) => {
  fs.writeSync(2, `error: ${message}\n`)
  process.exit(code)
}
const run = (program, words, cwd) => {
  const { status, stdout, stderr } = spawnSync(program, words, { cwd, encoding: "utf8" })
  return status === 0 ? stdout : refuse(`${program} ${words.join(" ")}: ${stdout}${stderr}`)
}
const orca = (...words) => JSON.parse(run("orca", [...words, "--json"])).result

const text = { type: "string" }
const options = { scout: { type: "boolean" }, mode: text, yolo: text, backend: text, harness: text, model: text }
const { values, positionals } = parseArgs({ args, options, allowPositionals: true })
const [id = "", project] = positionals
const { scout, mode, yolo, backend, harness = "" } = values
const state = process.env.FM_STATE_OVERRIDE ?? join(process.env.FM_HOME, "state")
const brief = join(process.env.FM_DATA_OVERRIDE ?? join(process.env.FM_HOME, "data"), id, "brief.md")

if (!/^(?!\.)[\w.-]{1,64}$/.test(id)) refuse("invalid task id", 2)
if (scout ? mode || yolo : !/^(?:no-mistakes|direct-PR|local-only)$/.test(mode) || !/^(?:on|off)$/.test(yolo))
  refuse("a ship needs --mode and --yolo, and a scout takes neither")
if (backend !== "orca") refuse("this stand-in has only the orca backend")
if (!harness.includes(" ")) refuse(`unknown harness '${harness}'`)
if (!fs.existsSync(brief)) refuse(`no brief at ${brief}`)
const briefed = fs.readFileSync(brief, "utf8")
if (!/^# Task\n+\S/m.test(briefed)) refuse("the brief has no task")
if (!scout && /^Delivery contract: mode=(\S*)/m.exec(briefed)?.[1] !== mode) refuse("delivery mismatch")
if (fs.existsSync(join(home, "at-capacity"))) refuse("the fleet is at capacity", 75)
if (orca("status").runtime.state !== "ready") refuse("backend=orca requires a ready Orca runtime")

run("git", ["fetch", "-q", "origin"], project)
const { repo } = orca("repo", "add", "--path", project)
const { worktree } = orca(
  "worktree",
  "create",
  "--repo",
  `id:${repo.id}`,
  "--name",
  `fm-${id}`,
  "--no-parent",
  "--setup",
  "skip",
)
run("git", ["reset", "-q", "--hard", "origin/main"], worktree.path)
const { terminal } = orca("terminal", "create", "--worktree", `id:${worktree.id}`, "--title", `fm-${id}`)
const meta = {
  window: `fm-${id}`,
  endpoint_task_id: id,
  worktree: worktree.path,
  backend,
  orca_worktree_id: worktree.id,
  terminal: terminal.handle,
}
const lines = Object.entries(meta).map(([key, value]) => `${key}=${value}\n`)
fs.writeFileSync(
  join(state, `${id}.meta`),
  fs.existsSync(join(home, "garble-meta")) ? "worktree=\0\xff\n" : lines.join(""),
)
orca(
  "terminal",
  "send",
  "--terminal",
  terminal.handle,
  "--text",
  harness.replace("__WORKTREE__", `'${worktree.path}'`),
  "--enter",
)
// Lets a test's agent finish before the garbled file is seen.
if (fs.existsSync(join(home, "garble-meta")))
  run("sh", ["-c", `until [ -s "$0" ]; do sleep 0.1; done`, join(state, `${id}.status`)])
console.log(`spawned ${id} harness=sh kind=${scout ? "scout" : "ship"} window=fm-${id} worktree=${worktree.path}`)
