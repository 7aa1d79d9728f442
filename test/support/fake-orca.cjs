// Stands in for the `orca` CLI and its app, over real git worktrees. It refuses what the real one refuses.
// Files in its folder change it: `down`, `refuse-rm`, `refuse-stop`, `deaf` (typed lines never run).
const { execFileSync, spawn } = require("node:child_process")
const { randomUUID } = require("node:crypto")
const fs = require("node:fs")
const { join } = require("node:path")

const [home, ...args] = process.argv.slice(2)
fs.appendFileSync(join(home, "calls"), `${args.join(" ")}\n`)
const has = (name) => fs.existsSync(join(home, name))
const answer = (body, code) => {
  fs.writeSync(1, `${JSON.stringify({ id: randomUUID(), ...body, _meta: { runtimeId: "r1" } }, null, 2)}\n`)
  process.exit(code)
}
const refuse = (code, message) => answer({ ok: false, error: { code, message } }, 1)
const git = (cwd, ...words) => {
  try {
    return execFileSync("git", words, { cwd, stdio: "pipe", encoding: "utf8" })
  } catch (error) {
    return refuse("runtime_error", error.stderr)
  }
}

const all = (kind) =>
  fs
    .readdirSync(home)
    .filter((name) => name.startsWith(`${kind}-`))
    .map((name) => JSON.parse(fs.readFileSync(join(home, name), "utf8")))
const save = (kind, record) => {
  const whole = { key: randomUUID(), ...record }
  fs.writeFileSync(join(home, `.${whole.key}`), JSON.stringify(whole))
  fs.renameSync(join(home, `.${whole.key}`), join(home, `${kind}-${whole.key}`))
  return whole
}
const select = (kind, selector = "") => {
  const [, by, value] = /^(id|path):(.*)/s.exec(selector) ?? refuse("invalid_argument", `Missing --${kind}`)
  return (
    all(kind).find((record) => record[by] === value) ??
    refuse(kind === "repo" ? "repo_not_found" : "selector_not_found", selector)
  )
}
const terminalOf = (handle) =>
  all("terminal").find((known) => known.handle === handle) ?? refuse("terminal_handle_stale", handle)

const type = (terminal, line) => {
  if (has("deaf")) return save("terminal", { ...terminal, pending: "" })
  const env = { PATH: process.env.PATH, HOME: process.env.HOME }
  const child = spawn("sh", ["-c", line], { cwd: terminal.path, env, detached: true, stdio: "ignore" })
  child.unref()
  return save("terminal", { ...terminal, pending: "", pid: child.pid })
}
const hangUp = ({ key, pid }) => {
  fs.rmSync(join(home, `terminal-${key}`), { force: true })
  try {
    if (pid) process.kill(-pid, "SIGHUP")
  } catch {}
}
const stopAll = ({ id }) =>
  all("terminal")
    .filter(({ worktreeId }) => worktreeId === id)
    .map(hangUp).length

const COMMANDS = {
  status: [
    "",
    () => {
      const up = !has("down")
      return { app: { running: up }, runtime: { state: up ? "ready" : "not_running", reachable: up } }
    },
  ],
  "repo show": ["repo", ({ repo }) => ({ repo: select("repo", repo) })],
  "repo add": [
    "path",
    ({ path }) => ({
      repo: all("repo").find((repo) => repo.path === path) ?? save("repo", { id: randomUUID(), path }),
    }),
  ],
  "worktree create": [
    "repo name no-parent setup base-branch",
    (flags) => {
      const repo = select("repo", flags.repo)
      if (!/^[\w.-]+$/.test(flags.name ?? "")) refuse("invalid_argument", "Invalid --name")
      const path = join(home, "work trees", flags.name)
      git(repo.path, "worktree", "add", "-q", "-b", flags.name, path, flags["base-branch"] ?? "HEAD")
      return {
        worktree: save("worktree", { id: `${repo.id}::${path}`, repoId: repo.id, path, displayName: flags.name }),
        warnings: [],
      }
    },
  ],
  "worktree list": [
    "repo limit",
    (flags) => {
      const { id } = select("repo", flags.repo)
      return { worktrees: all("worktree").filter(({ repoId }) => repoId === id), truncated: false }
    },
  ],
  "worktree rm": [
    "worktree force",
    (flags) => {
      const worktree = select("worktree", flags.worktree)
      if (has("refuse-rm")) refuse("runtime_error", "The worktree is locked")
      stopAll(worktree)
      const { path } = select("repo", `id:${worktree.repoId}`)
      const branch = git(worktree.path, "branch", "--show-current").trim()
      git(path, "worktree", "remove", ...(flags.force ? ["--force"] : []), worktree.path)
      if (branch) git(path, "branch", "-D", branch)
      fs.rmSync(join(home, `worktree-${worktree.key}`))
      return { removed: true }
    },
  ],
  "terminal create": [
    "worktree title command",
    (flags) => {
      const { id, path } = select("worktree", flags.worktree)
      const terminal = save("terminal", { handle: `term_${randomUUID()}`, worktreeId: id, path, pending: "" })
      if (flags.command) type(terminal, flags.command)
      return { terminal: { handle: terminal.handle, worktreeId: id, title: flags.title } }
    },
  ],
  "terminal send": [
    "terminal text enter interrupt",
    ({ terminal: handle, text = "", enter }) => {
      const terminal = terminalOf(handle)
      if (enter) type(terminal, terminal.pending + text)
      else save("terminal", { ...terminal, pending: terminal.pending + text })
      return { send: { handle, accepted: true, bytesWritten: text.length } }
    },
  ],
  "terminal close": ["terminal", ({ terminal }) => ({ close: hangUp(terminalOf(terminal)) ?? { handle: terminal } })],
  "terminal stop": [
    "worktree",
    ({ worktree }) =>
      has("refuse-stop")
        ? refuse("invalid_argument", "Unknown command")
        : { stopped: stopAll(select("worktree", worktree)) },
  ],
}

const command = args[0] === "status" ? "status" : args.slice(0, 2).join(" ")
const [allowed, run] = COMMANDS[command] ?? refuse("invalid_argument", `Unknown command: ${command}`)
const flags = {}
for (const rest = args.slice(command.split(" ").length); rest.length > 0;) {
  const name = rest.shift().replace(/^--/, "")
  if (!`json ${allowed}`.split(" ").includes(name)) refuse("invalid_argument", `Unknown flag --${name}`)
  flags[name] = rest[0] === undefined || rest[0].startsWith("--") ? true : rest.shift()
}
if (has("down") && command !== "status") refuse("runtime_unavailable", "Orca is not running")
answer({ ok: true, result: run(flags) }, 0)
