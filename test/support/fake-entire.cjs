// Stands in for the `entire` CLI. It refuses what the real one refuses. Its review is what the `claude` on PATH prints.
const { spawnSync } = require("node:child_process")
const fs = require("node:fs")
const { parseArgs } = require("node:util")

const refuse = (message) => {
  fs.writeSync(2, `${message}\n`)
  process.exit(1)
}
const [text, flag] = [{ type: "string" }, { type: "boolean" }]
const [, command, ...args] = process.argv.slice(2)
const parse = (options) => parseArgs({ args, options, allowPositionals: true })
const write = (folder, name, value) => {
  fs.mkdirSync(folder, { recursive: true })
  fs.writeFileSync(`${folder}/${name}`, JSON.stringify(value))
}
const read = (path) => (fs.existsSync(path) ? fs.readFileSync(path, "utf8") : "{}")
const addHooks = (agent) =>
  agent === "claude-code"
    ? write(".claude", "settings.json", { hooks: "entire hooks claude-code" })
    : refuse(`unknown agent: ${agent}`)

if (command === "agent" && args[0] === "add") addHooks(parse({}).positionals[1])
else if (command === "enable") {
  addHooks(parse({ agent: text, local: flag, "skip-push-sessions": flag, telemetry: text }).values.agent)
  write(".entire", "settings.local.json", { enabled: true })
} else if (command === "review") {
  const { values, positionals } = parse({
    profile: text,
    base: text,
    timeout: text,
    configure: flag,
    "set-agents": text,
    local: flag,
  })
  if (values.profile && positionals.length > 0) refuse("pass profile either positionally or with --profile, not both")
  const profile = values.profile ?? positionals[0] ?? (values.configure ? "general" : refuse("no profile specified"))
  if (values.configure)
    write(".entire", "settings.local.json", { review_profiles: { [profile]: values["set-agents"] } })
  else {
    if (!JSON.parse(read(".entire/settings.local.json")).review_profiles?.[profile])
      refuse(`unknown profile ${profile}`)
    if (!read(".claude/settings.json").includes("entire hooks")) refuse('Hooks are not installed for "claude-code".')
    if (spawnSync("git", ["cat-file", "-e", `${values.base}^{commit}`]).status !== 0) refuse("invalid --base")
    const { status, stdout } = spawnSync("claude", [values.base], { encoding: "utf8" })
    if (status !== 0) refuse("**Failed:** `exit status 1`")
    console.log(
      `Reviewing work\n# claude-code review\n\n${stdout}\n1 agent(s) done — 1 succeeded, 0 failed, 0 cancelled`,
    )
  }
} else refuse(`unknown command "${command}"`)
