import { existsSync } from "node:fs"
import { resolve } from "node:path"
import type { Env } from "../../services/project.ts"
import { findProgram } from "../agents/program.ts"

export const findOrca = (env: Env): string | undefined => findProgram("orca", env["PATH"])

export const findFirstMate = (env: Env): string | undefined => {
  const inHome = env["FM_HOME"] ? resolve(env["FM_HOME"], "bin", "fm-spawn.sh") : undefined
  return inHome !== undefined && existsSync(inHome) ? inHome : findProgram("fm-spawn.sh", env["PATH"])
}
