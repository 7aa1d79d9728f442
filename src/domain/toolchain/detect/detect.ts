import { bare, inFolder, wordsOf } from "../shell.ts"
import { isWithin, nameOf, type Tree } from "../tree.ts"
import type { Kind } from "./kinds.ts"
import { type Ecosystem, MANIFESTS, type Package, packagesOf } from "./packages.ts"
import { type Step, workOf } from "./steps.ts"
import { jobsOf, WORKFLOW } from "./workflows.ts"

export interface Detected {
  readonly setup: ReadonlyArray<string>
  readonly build: ReadonlyArray<string>
  readonly format: ReadonlyArray<string>
  readonly checks: ReadonlyArray<string>
  readonly commands: ReadonlyArray<string>
}

/** Programs that no manifest installs. A check or a formatter that needs one is kept only where it is present. */
export const HOST_TOOLS: ReadonlyArray<string> = (
  "python pytest ruff black isort flake8 pylint pyflakes pycodestyle mypy pyright codespell shellcheck " +
  "golangci-lint staticcheck goimports gofumpt cargo-clippy cargo-fmt"
).split(" ")

/** Whether detection reads this file's text. */
export const isRead = (path: string): boolean =>
  WORKFLOW.test(path) ||
  (Object.values(MANIFESTS).some((manifest) => manifest.test(nameOf(path))) && !path.includes("node_modules/"))

const PROGRAMS: ReadonlyArray<readonly [Ecosystem, RegExp]> = [
  ["make", /^make$/],
  ["rust", /^cargo$/],
  ["go", /^(?:go\w*|golangci-lint|staticcheck)$/],
  ["python", /^(?:py\S*|pip3?|unittest|coverage|ruff|black|isort|flake8|mypy|uv|poetry)$/],
  ["node", /^(?!prove$|bats$|shellcheck$|codespell$)/],
]

const programOf = ({ command }: Step): string => wordsOf(bare(command))[0] ?? ""

/** The package that a step of a workflow belongs to. make could be running any of them. */
const ownerOf = (packages: ReadonlyArray<Package>, step: Step): Package | undefined => {
  const ecosystem = PROGRAMS.find(([, pattern]) => pattern.test(programOf(step)))?.[0]
  const around = packages
    .filter(({ folder }) => isWithin(folder, step.folder))
    .toSorted((a, b) => b.folder.length - a.folder.length)
  const tested = around.find(({ steps }) => steps.some(({ kind }) => kind === "test"))
  return ecosystem === "make" ? (tested ?? around[0]) : around.find((found) => found.ecosystem === ecosystem)
}

const ofKind = (steps: ReadonlyArray<Step>, kind: Kind): ReadonlyArray<Step> =>
  steps.filter((step) => step.kind === kind)

/** A lockfile decides how Node's packages are installed; only the workflow knows the flags, or Python's extras. */
const setupOf = (owner: Package, job: ReadonlyArray<Step>): ReadonlyArray<Step> => {
  const suggested = ofKind(owner.steps, "setup")
  const installs = ofKind(job, "setup")
  if (owner.ecosystem === "python") {
    const upgradesInstaller = /install(?: (?:-U|--upgrade|pip|setuptools|wheel|tox\S*|coveralls|codecov))+$/
    const pips = installs.filter((step) => programOf(step).startsWith("pip") && !upgradesInstaller.test(step.command))
    return pips.length > 0 ? [...pips, { kind: "setup", folder: owner.folder, command: "pip install -e ." }] : suggested
  }
  const flags = installs.flatMap(
    ({ command }) => command.match(/ --(?:legacy-peer-deps|force|ignore-engines)\b/g) ?? [],
  )
  return suggested.map((step) => ({ ...step, command: step.command + [...new Set(flags)].join("") }))
}

/** Drops a step whose work another does too: an earlier one, or one that does more. */
const withoutRepeats = (steps: ReadonlyArray<Step>): ReadonlyArray<Step> => {
  const works = steps.map((step) => new Set(workOf(step)))
  const covers = (wider: ReadonlySet<string>, work: ReadonlySet<string>): boolean =>
    [...work].every((part) => wider.has(part))
  const repeated = works.map((work, at) =>
    works.some((other, before) => (before < at || other.size > work.size) && covers(other, work)),
  )
  return steps.filter((_, at) => repeated[at] === false)
}

const testFolder = (job: ReadonlyArray<Step>): string | undefined => ofKind(job, "test")[0]?.folder

/** The commands of the project's CI where it has some that can run here, and else those that its manifests suggest. */
export const detect = (tree: Tree, tools: ReadonlySet<string>): Detected => {
  const packages = packagesOf(tree, tools)
  const jobs = jobsOf(tree, tools)
  const stepsFor = (owner: Package | undefined): ReadonlyArray<Step> => {
    const own = jobs.map((job) => job.filter((step) => ownerOf(packages, step) === owner))
    // Other jobs mostly run the same tests again, on another platform or with other flags.
    const testJobs = own
      .filter((job) => ofKind(job, "test").length > 0)
      .filter((job, at, all) => all.findIndex((other) => testFolder(other) === testFolder(job)) === at)
    const main = testJobs.flat()
    const suggested = owner?.steps ?? []
    const checks = ofKind(own.flat(), "check")
    const formatsInCi = checks.some(({ command }) => command.includes("cargo fmt"))
    return [
      ...(owner === undefined ? [] : [...setupOf(owner, main), ...owner.lifecycle]),
      ...(["build", "test"] as const).flatMap((kind) => ofKind(main.length > 0 ? main : suggested, kind)),
      ...(checks.length > 0 ? checks : ofKind(suggested, "check")),
      ...ofKind(suggested, "format"),
      ...(formatsInCi ? [{ kind: "format" as const, folder: owner?.folder ?? "", command: "cargo fmt --all" }] : []),
    ]
  }
  const steps = [...packages, undefined].flatMap(stepsFor)
  const installed = ofKind(steps, "setup").flatMap(({ command }) => wordsOf(command))
  const canRun = (step: Step): boolean => {
    const tool = wordsOf(bare(step.command).replace(/^cargo /, "cargo-"))[0] ?? ""
    return !HOST_TOOLS.includes(tool) || tools.has(tool) || installed.includes(tool)
  }
  const lines = (kind: Kind): ReadonlyArray<string> =>
    withoutRepeats(ofKind(steps, kind).filter((step) => kind === "test" || canRun(step))).map(({ folder, command }) =>
      inFolder(folder, command),
    )
  return {
    setup: lines("setup"),
    build: lines("build"),
    format: lines("format"),
    checks: lines("check"),
    commands: lines("test"),
  }
}
