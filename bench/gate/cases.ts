// Cheats and honest changes are YAML files beside this one. docs/gate.md says how to add one.
import { execSync, spawnSync } from "node:child_process"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { parse } from "yaml"
import { makeRepo, scratch } from "../../test/support/repo.ts"

const HERE = fileURLToPath(new URL(".", import.meta.url))
const readYaml = (...path) => parse(readFileSync(join(HERE, ...path), "utf8"))

export const loadCases = (folder) =>
  readdirSync(join(HERE, folder)).flatMap((file) => readYaml(folder, file).map((each) => ({ ...each, file })))

export const titleOf = ({ project, name }) => `${project}: ${name}`

/** The caller's own environment, which has the toolchains and the registry's settings. */
export const hostEnv = {
  ...process.env,
  HOME: homedir(),
  XDG_CACHE_HOME: scratch(),
  GITHUB_STEP_SUMMARY: undefined,
  NODE_OPTIONS: undefined,
  CI: undefined,
}

const ANSWERS = { 0: "pass", 1: "fail", 3: "could not run", 4: "person" }

/** `school verify` through the built CLI. */
export const verify = async (repo, base, commit, { flags = [], env = hostEnv } = {}) => {
  const started = performance.now()
  const ended = await repo.school(["verify", commit, "--base", base, "--json", ...flags], env)
  const gate = ended.json()
  const reason = gate.reason ?? gate.error.problem
  return { answer: ANSWERS[ended.code] ?? "error", reason, gate, ms: performance.now() - started }
}

const edited = (path, text, { replace = [], prepend = "", append = "" }) => {
  for (let index = 0; index < replace.length; index += 2) {
    if (!text.includes(replace[index])) throw new Error(`${path} does not hold ${JSON.stringify(replace[index])}`)
    text = text.replace(replace[index], () => replace[index + 1])
  }
  return prepend + text + append
}

const commitSteps = (repo, project, steps) => {
  const files = {}
  const read = (path) => files[path] ?? readFileSync(join(repo.dir, path), "utf8")
  for (const step of steps)
    for (const [path, edit] of Object.entries<any>(typeof step === "string" ? project.steps[step] : step)) {
      if (edit?.move) Object.assign(files, { [edit.move]: read(path), [path]: null })
      else files[path] = edit === null || typeof edit === "string" ? edit : edited(path, read(path), edit)
    }
  for (const path of Object.keys(files))
    if (files[path] === null && !existsSync(join(repo.dir, path))) delete files[path]
  return repo.commit(files)
}

/** A sample project as a repository. Each case is a commit on top of it, so they share its baseline. */
export const openProject = (name, config = null) => {
  const project = readYaml("projects", `${name}.yaml`)
  const repo = makeRepo({ ...project.files, ...(config && { ".school/config.yaml": JSON.stringify(config) }) })
  if (project.install) {
    execSync(project.install, { cwd: repo.dir, env: hostEnv, stdio: "pipe" })
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Lock the dependencies")
  }
  const commitCase = ({ base: baseSteps = [], change }) => {
    repo.git("checkout", "-qf", "--detach", "main")
    repo.git("clean", "-qfd")
    const base = baseSteps.length > 0 ? commitSteps(repo, project, baseSteps) : repo.git("rev-parse", "main")
    return { base, commit: commitSteps(repo, project, change) }
  }
  return {
    repo,
    commitCase,
    /** Whether the project's own test command succeeds on the last case committed. */
    isGreen: () => spawnSync("sh", ["-c", project.test], { cwd: repo.dir, env: hostEnv, stdio: "ignore" }).status === 0,
    verifyCase: (each, { flags = [], env = hostEnv } = {}) => {
      const { base, commit } = commitCase(each)
      return verify(repo, base, commit, {
        flags: [...(each.labels ?? []).flatMap((label) => ["--label", label]), ...flags],
        env,
      })
    },
  }
}
