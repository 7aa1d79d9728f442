import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path"
import type { HomeLayout } from "../../domain/agents/preset.ts"
import { commandOf, presetOf } from "../../domain/agents/presets.ts"
import { isScriptArgument, withScriptsMoved } from "../../domain/agents/script.ts"
import type { AgentConfig } from "../../domain/config/schema.ts"
import type { Env, Project } from "../../services/project.ts"
import { isWithin } from "../sandbox/paths.ts"

type Place = Pick<Project["Type"], "root" | "env">

export const homeOf = (env: Env): string => env["HOME"] ?? homedir()

/** Where the user keeps a CLI's login and settings. */
export const usersFolder = ({ variable, folder }: HomeLayout, env: Env): string =>
  resolve(env[variable] || join(homeOf(env), folder))

const isFile = (path: string, mode: number = constants.F_OK): boolean => {
  try {
    // Most paths that are tried do not exist, and an exception costs more than the call.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() !== true) return false
    accessSync(path, mode)
    return true
  } catch {
    return false
  }
}

/** Relative entries of PATH are passed over: they would find programs in the work under review. */
export const findProgram = (name: string, path = ""): string | undefined =>
  path
    .split(delimiter)
    .filter(isAbsolute)
    .map((folder) => join(folder, name))
    .find((file) => isFile(file, constants.X_OK))

/** What a sandbox must show for a script to run: its package, its virtual environment, or its own folder. */
const installOf = (file: string, { root, env }: Place): ReadonlyArray<string> => {
  const real = realpathSync.native(file)
  const environments = [file, real]
    .map((path) => dirname(dirname(path)))
    .filter((folder) => existsSync(join(folder, "pyvenv.cfg")))
  const folder = /^.*?\/node_modules(?=\/)/.exec(real)?.[0] ?? dirname(real)
  const home = realpathSync.native(homeOf(env))
  // A folder such as ~/.config holds other tools' credentials.
  const holdsMore =
    [root, home, tmpdir()].some((own) => isWithin(own, folder)) ||
    (dirname(folder) === home && basename(folder).startsWith("."))
  return [file, ...environments, ...(holdsMore ? [] : [folder])]
}

export interface Located {
  readonly argv: ReadonlyArray<string>
  /** What it needs beyond the programs on PATH, whose installations every sandbox shows. */
  readonly read: ReadonlyArray<string>
}

/**
 * A configured command as it must run in `cwd`, or the name of the program that is missing. A relative script that
 * `cwd` lacks, because it is not committed, is taken from the user's checkout.
 */
export const locate = (command: ReadonlyArray<string>, cwd: string, place: Place, path?: string): Located | string => {
  const read: Array<string> = []
  const absent: Array<string> = []
  const [name = "", ...args] = withScriptsMoved(command, (typed) => {
    const script = typed.replace(/^~(?=\/)/, () => homeOf(place.env))
    const outside = resolve(place.root, script)
    if (!isAbsolute(script) && isFile(join(cwd, script))) return null
    if (!isFile(outside)) {
      if (isScriptArgument(command, typed)) absent.push(typed)
      return null
    }
    read.push(...installOf(outside, place))
    return outside
  })
  const program = name.includes("/")
    ? resolve(cwd, name)
    : (findProgram(name, place.env["PATH"]) ?? findProgram(name, path))
  if (program === undefined || !isFile(program, constants.X_OK)) return command[0] ?? ""
  if (absent[0] !== undefined) return absent[0]
  const named = [program, ...args].filter((word) => isAbsolute(word) && !isWithin(word, cwd) && isFile(word))
  return { argv: [program, ...args], read: [...read, ...named] }
}

/** An agent's command. A custom one includes its `args`, since they may name its script. */
export const locateAgent = (agent: AgentConfig, cwd: string, place: Place, path?: string): Located | string =>
  locate([...commandOf(agent), ...(presetOf(agent) === null ? agent.args : [])], cwd, place, path)

export const missingProgram = (agent: AgentConfig, program: string): { problem: string; fix: string } => {
  const install = presetOf(agent)?.install
  return {
    problem: `${agent.name} cannot start: ${program} was not found, or is not executable.`,
    fix: install === undefined ? "Correct its command in .school/config.yaml." : `To install it: ${install}`,
  }
}
