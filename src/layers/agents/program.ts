import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path"
import type * as Context from "effect/Context"
import { scriptOf } from "../../domain/agents/script.ts"
import type { Env, Project } from "../../services/project.ts"

type Place = Pick<Context.Tag.Service<Project>, "root" | "env">

export const homeOf = (env: Env): string => env["HOME"] ?? homedir()

const isFile = (path: string, mode: number = constants.F_OK): boolean => {
  try {
    accessSync(path, mode)
    return statSync(path).isFile()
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

/** What a sandbox must show for a program to run: its link, and the package or folder that holds the real file. */
const installOf = (file: string, { root, env }: Place): ReadonlyArray<string> => {
  const real = realpathSync.native(file)
  const above = dirname(dirname(real))
  const install =
    /^.*?\/node_modules(?=\/)/.exec(real)?.[0] ?? (existsSync(join(above, "pyvenv.cfg")) ? above : dirname(real))
  const holdsMore = (folder: string): boolean =>
    [root, homeOf(env), tmpdir()].some((own) => join(own, "/").startsWith(join(folder, "/")))
  return [holdsMore(install) ? real : install, holdsMore(dirname(file)) ? file : dirname(file)]
}

export interface Located {
  readonly argv: ReadonlyArray<string>
  readonly read: ReadonlyArray<string>
}

/**
 * A configured command as it must run in `cwd`, or the name of the program that is missing. A relative script that
 * `cwd` lacks, because it is not committed, is taken from the user's checkout.
 */
export const locate = (command: ReadonlyArray<string>, cwd: string, place: Place, path?: string): Located | string => {
  const typed = command.map((word) => (word.startsWith("~/") ? join(homeOf(place.env), word.slice(2)) : word))
  const script = scriptOf(typed)
  const outside =
    script !== null && (isAbsolute(script.path) || !isFile(resolve(cwd, script.path)))
      ? resolve(place.root, script.path)
      : ""
  const [name = "", ...args] = isFile(outside) ? (script?.at(outside) ?? typed) : typed
  const program = name.includes("/")
    ? resolve(cwd, name)
    : (findProgram(name, place.env["PATH"]) ?? findProgram(name, path))
  if (program === undefined || !isFile(program, constants.X_OK)) return command[0] ?? ""
  const programs = [program, outside].filter((file) => !file.startsWith(`${cwd}/`) && isFile(file))
  const named = args.filter((word) => isAbsolute(word) && word !== outside && isFile(word))
  return {
    argv: [program, ...args],
    read: [...new Set([...programs.flatMap((file) => installOf(file, place)), ...named])],
  }
}
