import { isYarnBerry, managerOf, membersOf, scriptOf } from "../node-package.ts"
import { groupOf, iniList, requirementsOf } from "../python-project.ts"
import { commandsOf, quoted } from "../shell.ts"
import { folderOf, isWithin, joinPath, nameOf, tomlAt, type Tree } from "../tree.ts"
import { type Kind, kindOfCommand } from "./kinds.ts"
import { hasTarget, runScript, type Step, stepsOf } from "./steps.ts"

export type Ecosystem = "node" | "python" | "rust" | "go" | "make"

/** A package of the repository, and the steps that its manifests suggest. */
export interface Package {
  readonly ecosystem: Ecosystem
  readonly folder: string
  readonly steps: ReadonlyArray<Step>
  /** What installing it would have run of the project's own. It runs for each checkout instead. */
  readonly lifecycle: ReadonlyArray<Step>
}

export const MANIFESTS: Readonly<Record<Ecosystem, RegExp>> = {
  node: /^(?:package\.json|pnpm-workspace\.yaml)$/,
  python: /^(?:pyproject\.toml|setup\.(?:py|cfg)|tox\.ini|pytest\.ini|requirements[\w.-]*\.txt)$/,
  rust: /^Cargo\.toml$/,
  go: /^go\.mod$/,
  make: /^Makefile$/,
}

const NOT_THE_PRODUCT =
  /(?:^|\/)(?:[._][^/]*|node_modules|vendor|third[_-]party|examples?|samples?|demos?|docs?|website|tests?|testdata|fixtures?|bench\w*|fuzz|tools|scripts|templates?)(?:\/|$)/
const DEEPEST_PACKAGE = 3
const PYTHON_TEST = /(?:^|\/)(?:test[^/]*|[^/]*_test)\.py$/

type Suggest = (tree: Tree, folder: string, tools: ReadonlySet<string>) => ReadonlyArray<Step>

const step = (kind: Kind, folder: string, command: string): Step => ({ kind, folder, command })

const nodeInstall = (tree: Tree, folder: string): string => {
  const has = (name: string): boolean => tree.has(joinPath(folder, name))
  const manager = managerOf(tree, folder)
  if (manager === "npm") return has("package-lock.json") || has("npm-shrinkwrap.json") ? "npm ci" : "npm install"
  if (manager === "pnpm") return `pnpm install --${has("pnpm-lock.yaml") ? "" : "no-"}frozen-lockfile`
  if (!has("yarn.lock")) return "yarn install"
  return `yarn install --${isYarnBerry(tree, folder) ? "immutable" : "frozen-lockfile"}`
}

const node: Suggest = (tree, folder) => {
  const script = (name: string): ReadonlyArray<Step> => {
    const command = runScript(tree, folder, name)
    return command === undefined ? [] : stepsOf(tree, folder, command)
  }
  const only = (kind: Kind, ...names: ReadonlyArray<string>): ReadonlyArray<Step> =>
    names.flatMap(script).filter((found) => found.kind === kind)
  return [
    step("setup", folder, nodeInstall(tree, folder)),
    ...only("build", "build"),
    ...only("format", "format", "fmt", "format:write", "format:fix", "fix:format", "prettier").slice(0, 1),
    ...only("check", "lint", "typecheck", "type-check", "check-types", "types"),
    ...script("test"),
  ]
}

/** Git hooks have no place in a checkout of ours, and patches belong to the cached setup. */
const nodeLifecycle = (tree: Tree, root: string): ReadonlyArray<Step> =>
  [...membersOf(tree, root), root].flatMap((folder) =>
    ["install", "postinstall", "prepare"].flatMap((name) => {
      const commands = commandsOf(scriptOf(tree, folder, name) ?? "")
      const kept = commands.filter(
        (command) =>
          !/husky|lefthook|git.?hooks|hooksPath|patch-package/.test(command) &&
          !["elsewhere", "setup"].includes(kindOfCommand(command)),
      )
      if (kept.length === 0) return []
      const whole = kept.length === commands.length
      return [step("build", folder, whole ? `npm run ${name}` : `npm exec -c ${quoted(kept.join(" && "))}`)]
    }),
  )

const python: Suggest = (tree, folder, tools) => {
  const inside = tree
    .paths()
    .filter((path) => isWithin(folder, path))
    .map((path) => path.slice(folder === "" ? 0 : folder.length + 1))
  const tests = inside.filter((path) => PYTHON_TEST.test(path))
  const lists = inside.filter((path) =>
    /^(?:requirements(?:[-_](?:dev|tests?))?|(?:dev|test)[-_]requirements|requirements\/tests?|tests?\/requirements)\.txt$/.test(
      path,
    ),
  )
  const settings = [...inside.filter((path) => MANIFESTS.python.test(path)), ...lists]
    .map((path) => tree.text(joinPath(folder, path)))
    .join("\n")
  const wantsPytest = settings.includes("pytest") || inside.some((path) => nameOf(path) === "conftest.py")
  const names = ["test", "tests", "testing", "dev"]
  const extra = names.find((name) => requirementsOf(tree, folder, name).length > 0)
  const group = names.find((name) => groupOf(tree, folder, name).length > 0)
  const fromTox = iniList(tree.text(joinPath(folder, "tox.ini")), "testenv", "deps").filter((line) =>
    /^\w[^:{]*$/.test(line),
  )
  const install = [
    "pip install -e",
    quoted(extra === undefined ? "." : `.[${extra}]`),
    ...(group === undefined || extra !== undefined ? [] : [`--group ${group}`]),
    ...lists.map((list) => `-r ${quoted(list)}`),
    ...fromTox.map(quoted),
    ...(wantsPytest && !tools.has("pytest") ? ["pytest"] : []),
  ]
  const start = ["tests", "test"].find((name) => tests.some((path) => isWithin(name, path)))
  const discover = start === undefined || inside.includes(`${start}/__init__.py`) ? "" : ` discover -s ${start}`
  const formatter = settings.includes("[tool.ruff") ? "ruff format" : settings.includes("[tool.black") ? "black ." : ""
  if (tests.length === 0 && !wantsPytest) return []
  return [
    step("setup", folder, install.join(" ")),
    ...(formatter === "" ? [] : [step("format", folder, formatter)]),
    step("test", folder, wantsPytest || tools.has("pytest") ? "pytest" : `python3 -m unittest${discover}`),
  ]
}

const rust: Suggest = (tree, folder) => [
  step("setup", folder, "cargo fetch"),
  step(
    "test",
    folder,
    `cargo test${"workspace" in tomlAt(tree, joinPath(folder, "Cargo.toml")) ? " --workspace" : ""}`,
  ),
  ...(["rustfmt.toml", ".rustfmt.toml"].some((name) => tree.has(joinPath(folder, name)))
    ? [step("format", folder, "cargo fmt --all")]
    : []),
]

const go: Suggest = (_, folder) => [
  step("setup", folder, "go mod download"),
  step("format", folder, "go fmt ./..."),
  step("test", folder, "go test ./..."),
]

const make: Suggest = (tree, folder) => {
  const first = (kind: Kind, ...targets: ReadonlyArray<string>): ReadonlyArray<Step> =>
    targets
      .filter((target) => hasTarget(tree, folder, target))
      .flatMap((target) => stepsOf(tree, folder, `make ${target}`))
      .map((found) => (found.kind === "other" && kind === "test" ? { ...found, kind } : found))
      .filter((found) => found.kind === kind)
      .slice(0, 1)
  return [...first("format", "format", "fmt"), ...first("check", "lint"), ...first("test", "test", "tests", "check")]
}

const SUGGEST: Readonly<Record<Ecosystem, Suggest>> = { node, python, rust, go, make }

const packageFolders = (tree: Tree, ecosystem: Ecosystem): ReadonlyArray<string> => {
  const manifests = tree.paths().filter((path) => MANIFESTS[ecosystem].test(nameOf(path)))
  const folders = [...new Set(manifests.map(folderOf))].filter(
    (folder) => !NOT_THE_PRODUCT.test(folder) && folder.split("/").length <= DEEPEST_PACKAGE,
  )
  if (ecosystem === "make") return folders.filter((folder) => folder === "")
  // `go test ./...` stops at a nested module. Elsewhere, the outer package answers for those inside it.
  if (ecosystem === "go") return folders
  const kept: Array<string> = []
  const covered = new Set<string>()
  for (const outer of folders.toSorted((a, b) => a.length - b.length)) {
    if (covered.has(outer)) continue
    kept.push(outer)
    const answersForAll = ecosystem !== "node" || scriptOf(tree, outer, "test") !== undefined
    for (const inner of answersForAll ? folders : membersOf(tree, outer)) if (isWithin(outer, inner)) covered.add(inner)
  }
  return kept
}

export const packagesOf = (tree: Tree, tools: ReadonlySet<string>): ReadonlyArray<Package> => {
  const at = (ecosystem: Ecosystem, folder: string): Package => ({
    ecosystem,
    folder,
    steps: SUGGEST[ecosystem](tree, folder, tools),
    lifecycle: ecosystem === "node" ? nodeLifecycle(tree, folder) : [],
  })
  const all = (ecosystem: Ecosystem): ReadonlyArray<Package> =>
    packageFolders(tree, ecosystem).map((folder) => at(ecosystem, folder))
  const hasTests = (found: ReadonlyArray<Package>): boolean =>
    found.some(({ steps }) => steps.some(({ kind }) => kind === "test"))
  const found = (["node", "python", "rust", "go"] as const).flatMap(all)
  if (hasTests(found)) return found
  const lastResorts = [all("make"), [at("python", "")], [bareNodeTests(tree)]]
  return [...found, ...(lastResorts.find(hasTests) ?? [])]
}

const bareNodeTests = (tree: Tree): Package => ({
  ecosystem: "node",
  folder: "",
  steps: tree.paths().some((path) => /\.test\.[cm]?js$|^test\/.*\.[cm]?js$/.test(path))
    ? [step("test", "", "node --test")]
    : [],
  lifecycle: [],
})
