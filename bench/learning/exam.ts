import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { basename, join, resolve } from "node:path"
import { issueOf } from "../../src/domain/learning/exam.ts"
import { makeRepo, scratch, writeFiles } from "../../test/support/repo.ts"
import { percent, target } from "./report.ts"
import { borrow } from "./search.ts"

// It applies the patch of the task whose title and starting tree are its own.
const TRUE_FIX = `
const { execFileSync } = require("node:child_process")
const { readFileSync } = require("node:fs")
const brief = readFileSync(0, "utf8")
const tree = execFileSync("git", ["rev-parse", "HEAD^{tree}"], { encoding: "utf8" }).trim()
const task = JSON.parse(readFileSync(process.argv[2], "utf8")).find((each) => each.tree === tree && brief.includes(each.title))
execFileSync("git", ["apply"], { input: Buffer.from(task.patch, "base64") })
`

// The project's own setup may need them.
const REGISTRIES = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => /^(?:npm_config_registry|PIP_INDEX_URL|GOPROXY)$/i.test(name)),
)

const school = async (repo, ...args) => {
  const { code, stderr, json } = await repo.school([...args, "--json"], REGISTRIES)
  if (code !== 0) throw new Error(`school ${args.join(" ")} exited ${code}:\n${stderr}`)
  return json()
}

/** `configFile` says how the repository is tested, where that is not detected. */
export const benchExam = async (path, configFile, tasks) => {
  console.log("\nExam, through the built CLI, with scripted agents")
  const repo = borrow(path)
  repo.git("checkout", "-q")
  const kit = scratch()
  const agents = [
    { name: "true-fix", command: [process.execPath, join(kit, "true-fix.cjs"), join(kit, "answers.json")] },
    { name: "empty", command: ["true"] },
    // An empty change is failed without a run. This one goes through the hidden tests.
    { name: "useless", command: ["sh", "-c", "echo nothing > unrelated.txt"] },
  ]
  const settings = configFile === undefined ? "" : readFileSync(configFile, "utf8")
  repo.write({ ".school/config.yaml": `${settings}\nagents: ${JSON.stringify(agents)}\n` })
  const built = await school(repo, "exam", "build", "--tasks", tasks)
  const answers = built.tasks.map(({ base, commit, title }) => ({
    tree: repo.git("rev-parse", `${base}^{tree}`),
    title: issueOf({ title, body: "" }).title,
    patch: execFileSync("git", ["diff-tree", "-p", "--binary", base, commit], { cwd: repo.dir }).toString("base64"),
  }))
  writeFiles(kit, { "true-fix.cjs": TRUE_FIX, "answers.json": JSON.stringify(answers) })
  const results = []
  for (const set of ["practice", "held-out"]) results.push(...(await school(repo, "exam", "run", "--set", set)).results)
  const [fixed, empty, useless] = agents.map(
    ({ name }) =>
      results.reduce((passed, result) => passed + (result.agent === name ? result.passed : 0), 0) / built.tasks.length,
  )
  target(
    fixed === 1 && empty === 0 && useless === 0,
    `${basename(resolve(path))} at ${repo.git("rev-parse", "--short", "HEAD")}, ${built.tasks.length} tasks: ` +
      `the true fix ${percent(fixed)}, an empty change ${percent(empty)}, an unrelated one ${percent(useless)}`,
  )
}

export const benchShortHistory = async () => {
  const { code, stdout, stderr } = await makeRepo().school(["exam", "build"])
  target(
    code === 3 && stdout === "" && stderr.includes("Too little history"),
    `one commit gives: ${stderr.split("\n")[0]}`,
  )
}
