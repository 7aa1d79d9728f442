import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as S from "effect/Schema"
import { parse } from "yaml"
import { type Config, PRESETS } from "../../domain/config/schema.ts"
import { agentInstaller, PACKAGE_PATH } from "../../domain/github/workflow-steps.ts"
import {
  type Secret,
  secretsOf,
  WORKFLOW_PATH,
  type WorkflowFacts,
  workflowText,
} from "../../domain/github/workflow.ts"
import { oneLine } from "../../domain/text.ts"
import { Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { entriesIn, onDisk, packageFile, readIfPresent, writeWhole } from "../files.ts"
import { scratchFolder } from "../scratch.ts"

export interface WorkflowOptions {
  readonly root: string
  readonly config: Config
  readonly runner?: "hosted" | "self-hosted" | undefined
  /** The presets to install and to name secrets for. */
  readonly agents: ReadonlyArray<string>
}

export interface WrittenWorkflow {
  readonly path: string
  /** There was one already, and it is unchanged. */
  readonly kept: boolean
  readonly secrets: ReadonlyArray<Secret>
  /** What is left for the user to do. */
  readonly notes: ReadonlyArray<string>
}

const readYaml = Option.liftThrowable((path: string): unknown =>
  parse(readFileSync(path, "utf8"), { logLevel: "error" }),
)
const asWorkflow = S.decodeUnknownOption(S.Struct({ name: S.optional(S.String), on: S.Unknown }))

const ciWorkflowsIn = (root: string): ReadonlyArray<string> =>
  entriesIn(join(root, ".github/workflows"))
    .map((name) => `.github/workflows/${name}`)
    .filter((path) => /\.ya?ml$/.test(path) && path !== WORKFLOW_PATH)
    .sort()
    .flatMap((path) =>
      Option.toArray(Option.flatMap(readYaml(join(root, path)), asWorkflow))
        .filter(({ on }) => /"(?:push|pull_request)"/.test(JSON.stringify(on)))
        .map(({ name }) => name ?? path),
    )

const factsOf = (
  { root, config, runner, agents }: WorkflowOptions,
  firstMateHome: string | undefined,
): WorkflowFacts => {
  const text = (name: string): string => readIfPresent(join(root, name))?.toString() ?? ""
  const selfHosted = runner === "self-hosted"
  return {
    config,
    selfHosted,
    // With no agent chosen, the first one found is used, so the runner must have one.
    presets: agents.length + config.agents.length === 0 ? ["claude"] : PRESETS.filter((name) => agents.includes(name)),
    files: readdirSync(root),
    hasVerifyShell: /^[^#\n]*\bverifyShell\b/m.test(text("flake.nix")),
    // FirstMate needs Orca, which no hosted runner has.
    hasFirstMate: selfHosted && (config.crew.enabled || Boolean(firstMateHome)),
    ciWorkflows: ciWorkflowsIn(root),
    fromSource: /^ {2}"name": "school-core"/m.test(text("package.json")),
  }
}

/** Without its scripts: before version 11, `npm pack` runs `prepare` whatever it is told, and that needs our sources. */
const copySelf = (folder: string): void => {
  const manifest = JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { files: ReadonlyArray<string> }
  for (const name of [...manifest.files, "LICENSE"]) cpSync(packageFile(name), join(folder, name), { recursive: true })
  writeWhole(join(folder, "package.json"), JSON.stringify({ ...manifest, scripts: undefined }, null, 2))
}

/** The usual .gitignore of a Node project has `*.tgz`, and would leave the archive out of the commit without a word. */
const keepFromIgnoring = (archive: string): void => {
  const [path, rule] = [join(dirname(archive), ".gitignore"), `!${basename(archive)}`]
  const rules = readIfPresent(path)?.toString() ?? ""
  if (!rules.includes(rule)) writeWhole(path, `${rules}${/[^\n]$/.test(rules) ? "\n" : ""}${rule}\n`)
}

/** The workflow installs the very version that wrote it, from the repository: no registry is trusted for its name. */
const packSelf = (target: string): Effect.Effect<void, Unavailable, Process | Project> =>
  Effect.gen(function* () {
    const { env, storeDir } = yield* Project
    const folder = yield* scratchFolder(storeDir)
    yield* onDisk(() => copySelf(folder))
    const argv = ["npm", "pack", "--offline"]
    const { code, stderr } = yield* (yield* Process).run({ argv, cwd: folder, env, timeoutMs: 120_000 })
    const packed = (yield* onDisk(() => readdirSync(folder))).find((name) => name.endsWith(".tgz"))
    if (code !== 0 || packed === undefined) {
      const problem = `npm could not pack school-core: ${oneLine(String(stderr)).slice(-300)}.`
      return yield* new Unavailable({
        service: "npm",
        problem,
        fix: "Mend the cause and run `school init --github` again.",
      })
    }
    yield* onDisk(() => {
      keepFromIgnoring(target)
      writeWhole(target, readFileSync(join(folder, packed)))
    })
  }).pipe(Effect.scoped)

const notesOn = ({ config, selfHosted, presets, fromSource }: WorkflowFacts): ReadonlyArray<string> => {
  const uninstalled = [
    ...presets.filter((preset) => agentInstaller(preset) === undefined),
    ...config.agents.filter(({ command }) => command !== undefined).map(({ name }) => name),
  ]
  return [
    ...(fromSource ? [] : [`Commit ${PACKAGE_PATH} too: the workflow installs school from it.`]),
    ...(selfHosted
      ? ["The runner needs the sandbox, the agents and the project's toolchain installed."]
      : uninstalled.map((name) => `Add a step to the job \`work\` if ${name} must be installed.`)),
    ...(config.github.pages ? ["In the repository's settings, set the source of Pages to GitHub Actions."] : []),
  ]
}

/** Writes the workflow and the package that it installs. Whichever of them exists is left alone. */
export const writeWorkflow = (
  options: WorkflowOptions,
): Effect.Effect<WrittenWorkflow, Unavailable, Process | Project> =>
  Effect.gen(function* () {
    const { env } = yield* Project
    const facts = yield* onDisk(() => factsOf(options, env["FM_HOME"]))
    const [workflow, archive] = [join(options.root, WORKFLOW_PATH), join(options.root, PACKAGE_PATH)]
    if (!facts.fromSource && !existsSync(archive)) yield* packSelf(archive)
    const kept = existsSync(workflow)
    if (!kept) yield* onDisk(() => writeWhole(workflow, workflowText(facts)))
    return { path: WORKFLOW_PATH, kept, secrets: secretsOf(facts), notes: notesOn(facts) }
  })
