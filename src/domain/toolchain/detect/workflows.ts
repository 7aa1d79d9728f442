import { parse as parseYaml } from "yaml"
import { placed, quoted } from "../shell.ts"
import { joinPath, listOf, parsedTable, stringsOf, type Table, tableAt, type Tree } from "../tree.ts"
import { type Step, stepsOf } from "./steps.ts"

export const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$/

const OTHER_PLATFORM = /windows|macos|\bwin\b/i
const ONLY_SOMETIMES = /failure\(\)|cancelled\(\)|refs\/tags|== *['"](?:schedule|release|workflow_dispatch|nightly)/

const runsOnChanges = ({ on }: Table): boolean => {
  const events = [...stringsOf(on), ...Object.keys(tableAt(on))]
  const push = tableAt(on, "push")
  const pushesBranches = events.includes("push") && (push["tags"] === undefined || push["branches"] !== undefined)
  return pushesBranches || events.some((event) => /^(?:pull_request|merge_group|workflow_call)$/.test(event))
}

const appliesHere = (holder: Table): boolean => {
  const condition = stringsOf(holder["if"]).join("")
  const platform = [...stringsOf(holder["runs-on"]), ...stringsOf(holder["shell"])].join(" ")
  return (
    holder["if"] !== false &&
    holder["continue-on-error"] !== true &&
    !(ONLY_SOMETIMES.test(condition) && !condition.includes("!cancelled")) &&
    !(OTHER_PLATFORM.test(condition) && !condition.includes("!")) &&
    !OTHER_PLATFORM.test(platform) &&
    !/pwsh|powershell|cmd|python/.test(platform)
  )
}

/** Installers that only launch a command are left out: setup puts their environment on PATH. */
const withoutLauncher = (command: string, tools: ReadonlySet<string>): string => {
  const direct = command.replace(/^(?:uv|poetry|pipenv|pdm) run (?:--(?:frozen|locked|no-sync|all-extras) )*/, "")
  return tools.has("python") ? direct : direct.replace(/^python /, "python3 ")
}

const withVariables = (step: Step, variables: string): Step => ({
  ...step,
  command: variables + step.command,
  parts: (step.parts ?? [step.command]).map((part) => variables + part),
})

const stepsOfJob = (tree: Tree, tools: ReadonlySet<string>, workflow: Table, job: Table): ReadonlyArray<Step> =>
  listOf(job["steps"])
    .map((step) => tableAt(step))
    .filter(appliesHere)
    .flatMap((step) => {
      const [folder = ""] = [step, tableAt(job, "defaults", "run"), tableAt(workflow, "defaults", "run")].flatMap(
        (holder) => stringsOf(holder["working-directory"]),
      )
      const variables = Object.entries(tableAt(step, "env"))
        .filter(([name, value]) => /^\w+$/.test(name) && name !== "CI" && !JSON.stringify(value).includes("$"))
        .map(([name, value]) => `${name}=${quoted(stringsOf(value)[0] ?? JSON.stringify(value))} `)
      return placed(stringsOf(step["run"]).join(""), joinPath(folder))
        .filter((part) => !/\$\{\{|\$\{?(?:GITHUB|RUNNER)_|^\.\./.test(`${part.folder} ${part.command}`))
        .flatMap((part) => stepsOf(tree, part.folder, withoutLauncher(part.command, tools)))
        .map((found) => (found.kind === "test" ? withVariables(found, variables.join("")) : found))
    })

/** The steps of each job that runs on a change, on Linux. Jobs that look like the main test job come first. */
export const jobsOf = (tree: Tree, tools: ReadonlySet<string>): ReadonlyArray<ReadonlyArray<Step>> => {
  const rank = (name: string): number =>
    /cover|nightly|msrv|minim|legacy|integration|compat/i.test(name)
      ? 2
      : /:(?:unit|tests?|ci|build)/i.test(name)
        ? 0
        : 1
  return tree
    .paths()
    .filter((path) => WORKFLOW.test(path) && !/release|publish|deploy|docs|pages|bench|fuzz|school/i.test(path))
    .flatMap((path) => {
      const workflow = parsedTable(() => parseYaml(tree.text(path), { logLevel: "error" }))
      return Object.entries(runsOnChanges(workflow) ? tableAt(workflow, "jobs") : {})
        .filter(([name, job]) => appliesHere(tableAt(job)) && !/release|publish|deploy|e2e|bench|docs/i.test(name))
        .map(([name, job]) => ({
          rank: rank(`${path}:${name}`),
          steps: stepsOfJob(tree, tools, workflow, tableAt(job)),
        }))
    })
    .toSorted((a, b) => a.rank - b.rank)
    .map(({ steps }) => steps)
}
