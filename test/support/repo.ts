import { execFileSync, spawn } from "node:child_process"
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { stringify } from "yaml"

export const CLI = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url))

const scratchRoot = realpathSync(mkdtempSync(join(tmpdir(), "school-test-")))
export const removeScratch = () => rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 3 })
process.once("exit", removeScratch)

/** A new empty folder, removed at the end. */
export const scratch = () => mkdtempSync(join(scratchRoot, "t"))

/** Writes files under a folder; null removes one. Content that starts with `#!` is executable. */
export const writeFiles = (dir, files) => {
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, name)
    mkdirSync(dirname(path), { recursive: true })
    if (content === null) rmSync(path, { recursive: true, force: true })
    else writeFileSync(path, content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 })
  }
}

/** A checkout with a scratch home and a bare environment, so that nothing of this machine's reaches a test. */
export const openRepo = (dir, home = scratch()) => {
  writeFiles(home, { ".gitconfig": "[user]\nname = Test\nemail = test@example.com\n" })
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1" }
  const git = (...args) =>
    execFileSync("git", args, { cwd: dir, env, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 30 }).trimEnd()
  const write = (files) => writeFiles(dir, files)
  /** Starts the built CLI. `done` resolves when it ends. */
  const start = (args, extraEnv = {}) => {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd: dir,
      env: { ...env, ...extraEnv },
      stdio: ["ignore", "pipe", "pipe"],
    })
    const out = { stdout: "", stderr: "" }
    for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (out[name] += text))
    const done = new Promise((resolve) =>
      child.on("close", (code, signal) => resolve({ code, signal, ...out, json: () => JSON.parse(out.stdout) })),
    )
    return { child, out, done }
  }
  return {
    dir,
    home,
    env,
    git,
    write,
    start,
    school: (args, extraEnv = {}) => start(args, extraEnv).done,
    configure: (config) => write({ ".school/config.yaml": stringify(config) }),
    /** Commits these files alone, and gives the commit. */
    commit: (files, message = "Change files") => {
      write(files)
      const names = Object.keys(files).join("\0")
      if (names !== "")
        execFileSync("git", ["add", "-Af", "--pathspec-from-file=-", "--pathspec-file-nul"], {
          cwd: dir,
          env: { ...env, GIT_LITERAL_PATHSPECS: "1" },
          input: names,
        })
      git("commit", "-q", "--allow-empty", "-m", message)
      return git("rev-parse", "HEAD")
    },
  }
}

/** A real repository with one commit of these files. */
export const makeRepo = (files = { "README.md": "# Sample\n" }, { branch = "main" } = {}) => {
  const repo = openRepo(scratch())
  repo.git("init", "-q", "-b", branch)
  repo.commit(files, "Start the project")
  return repo
}

/** Gives the repository a bare `origin` that holds its branch. `clone` makes another runner's checkout. */
export const addRemote = (repo) => {
  const dir = scratch()
  repo.git("clone", "-q", "--bare", repo.dir, dir)
  repo.git("remote", "add", "origin", dir)
  repo.git("fetch", "-q", "origin")
  const clone = () => {
    const copy = openRepo(scratch())
    copy.git("clone", "-q", dir, ".")
    return copy
  }
  return { dir, git: (...args) => repo.git("--git-dir", dir, ...args), clone }
}
