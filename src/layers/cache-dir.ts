import { createHash } from "node:crypto"
import { mkdirSync, realpathSync, renameSync, symlinkSync } from "node:fs"
import { homedir } from "node:os"
import { basename, isAbsolute, join } from "node:path"
import type * as Context from "effect/Context"
import type { Project } from "../services/project.ts"
import { ifPresent } from "./files.ts"

const cacheHome = (env: Context.Tag.Service<Project>["env"]): string => {
  const named = env["XDG_CACHE_HOME"]
  return named !== undefined && isAbsolute(named) ? named : join(env["HOME"] ?? homedir(), ".cache")
}

/**
 * This repository's folder for checkouts and their dependencies, made on first use. They cannot live in the store:
 * jest ignores every path under `.git`, and other tools would walk up into the user's own checkout.
 */
export const cacheDir = ({ env, gitDir, storeDir }: Context.Tag.Service<Project>): string => {
  const name = createHash("sha256").update(gitDir).digest("hex").slice(0, 12)
  // The link lets a run with another environment, such as cron's, find the work that this one left.
  const link = join(storeDir, "checkouts")
  const linked = ifPresent(() => realpathSync(link))
  if (linked !== null && basename(linked) === name) return linked
  const folder = join(cacheHome(env), "school", name)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  mkdirSync(storeDir, { recursive: true })
  symlinkSync(folder, `${link}.${process.pid}`)
  renameSync(`${link}.${process.pid}`, link)
  return realpathSync(folder)
}
