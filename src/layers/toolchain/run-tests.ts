import { mkdirSync, symlinkSync, writeFileSync } from "node:fs"
import { join, parse } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { cargoTargetsOf, goTestsIn } from "../../domain/toolchain/results/sources.ts"
import { withServices } from "../../domain/toolchain/services.ts"
import { failingFast, quoted } from "../../domain/toolchain/shell.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Env } from "../../services/project.ts"
import type { Sandbox } from "../../services/sandbox.ts"
import type { CommandRun } from "../../services/toolchain.ts"
import { onDisk } from "../files.ts"
import { checkoutTree } from "./checkout-tree.ts"
import { collector } from "./collect.ts"
import { type Host, runnerHooks } from "./host.ts"
import { runLine, type Site } from "./shell.ts"

const SHIMMED = ["go", "cargo", "python", "python3", "pytest"]

export interface Bench {
  readonly site: Site
  readonly host: Host
  readonly scratch: Effect.Effect<string, Unavailable, Scope.Scope>
}

const narrowing = (checkout: string, folder: string, files: ReadonlyArray<string>): Env => {
  const tree = checkoutTree(checkout)
  // By name alone, so that a file is still found after a build has moved it and changed its extension.
  writeFileSync(join(folder, "only"), files.map((file) => parse(file).name).join("\n"))
  return {
    SCHOOL_NARROWED: "1",
    SCHOOL_GO_TESTS: goTestsIn(tree, files),
    SCHOOL_CARGO_TARGETS: cargoTargetsOf(tree, files),
  }
}

const preload = (): string => `--require ${JSON.stringify(join(runnerHooks(), "preload.cjs"))}`

/** The variables that put our hooks in each runner that the command starts, however deep. */
const hooking = ({ site: { env }, host }: Bench, folder: string): Env => {
  const shims = join(folder, "bin")
  const python = join(runnerHooks(), "python")
  const inVenv = (tool: string): boolean => tool.startsWith("py") && env["VIRTUAL_ENV"] !== undefined
  mkdirSync(shims)
  for (const tool of SHIMMED)
    if (host.tools.has(tool) || inVenv(tool)) symlinkSync(join(runnerHooks(), "shim.sh"), join(shims, tool))
  return {
    SCHOOL_RESULTS: folder,
    SCHOOL_PYTHON_HOOKS: python,
    PATH: `${shims}:${env["PATH"]}`,
    NODE_OPTIONS: `${preload()} ${env["NODE_OPTIONS"] ?? ""}`.trim(),
    PYTHONPATH: [python, ...(env["PYTHONPATH"]?.split(":") ?? [])].join(":"),
  }
}

const runOnce = (
  bench: Bench,
  command: string,
  files: ReadonlyArray<string> | undefined,
): Effect.Effect<CommandRun, Unavailable, Sandbox> =>
  Effect.gen(function* () {
    const { plan, cwd, env, confinement } = bench.site
    const { services, reports } = plan.settings
    const folder = yield* bench.scratch
    const hooks = yield* onDisk(() => ({ ...hooking(bench, folder), ...(files && narrowing(cwd, folder, files)) }))
    const narrows = {
      hooked: files !== undefined,
      go: Boolean(hooks["SCHOOL_GO_TESTS"]),
      cargo: Boolean(hooks["SCHOOL_CARGO_TARGETS"]),
    }
    const collecting = yield* onDisk(() => collector({ checkout: cwd, folder, reports, narrows }))
    const site = {
      ...bench.site,
      env: { ...env, ...hooks },
      confinement: {
        ...confinement,
        read: [...confinement.read, runnerHooks()],
        write: [...confinement.write, folder],
        unprivileged: services.length > 0,
      },
    }
    const hooked = failingFast(command).replace(
      /(?<=^|[\s;&(])NODE_OPTIONS=/g,
      (name) => name + quoted(`${preload()} `),
    )
    const run = yield* runLine(site, { command, script: withServices(services, hooked), onOutput: collecting.write })
    return yield* collecting.finish(run)
  }).pipe(Effect.scoped)

/**
 * Runs a test command with the services up, and reads what its runners report. If narrowing leaves no test at all, the
 * files may be reached through another, such as an index that requires them, so everything is run.
 */
export const runTests: typeof runOnce = (bench, command, files) =>
  Effect.filterOrElse(
    runOnce(bench, command, files),
    ({ narrowed, complete, tests }) => !(narrowed === true && complete && tests?.length === 0),
    () => runOnce(bench, command, undefined),
  )
