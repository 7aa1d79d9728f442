import { createHash } from "node:crypto"
import { mkdirSync, mkdtempSync, realpathSync, statSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { basename, isAbsolute, join } from "node:path"
import type { Env, Project } from "../services/project.ts"
import { errorCode, readIfPresent, writeWhole } from "./files.ts"

const cacheHome = (env: Env): string => {
  const named = env["XDG_CACHE_HOME"]
  if (named !== undefined && isAbsolute(named)) return named
  return join(env["HOME"] ?? homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache")
}

const makeIn = (parent: string, name: string): string => {
  mkdirSync(join(parent, name), { recursive: true, mode: 0o700 })
  return realpathSync(join(parent, name))
}

const make = (env: Env, name: string): string => {
  try {
    return makeIn(join(cacheHome(env), "school"), name)
  } catch (cause) {
    // A service account may have no home that it can write.
    if (errorCode(cause) === "ENOSPC") throw cause
    return makeIn(mkdtempSync(join(tmpdir(), "school-cache-")), name)
  }
}

const isOurs = (folder: string): boolean => {
  try {
    return statSync(folder).uid === process.getuid?.()
  } catch {
    return false
  }
}

/**
 * This repository's folder for checkouts and their dependencies, made on first use. They cannot live in the store:
 * jest ignores every path under `.git`, and other tools would walk up into the user's own checkout.
 */
export const cacheDir = ({ env, gitDir, storeDir }: Project["Type"]): string => {
  const name = createHash("sha256").update(gitDir).digest("hex").slice(0, 12)
  // The note lets a run with another environment, such as cron's, find the work that this one left. It is no link,
  // since `node --test` in the user's checkout would follow one.
  const note = join(storeDir, "cache-path")
  const noted = readIfPresent(note)?.toString()
  if (noted !== undefined && basename(noted) === name && isOurs(noted)) return noted
  const folder = make(env, name)
  writeWhole(note, folder)
  return folder
}
