import {
  accessSync,
  constants,
  type Dirent,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  realpathSync,
} from "node:fs"
import { join } from "node:path"
import { decodeLossy } from "../../domain/text.ts"
import { joinPath, type Tree } from "../../domain/toolchain/tree.ts"
import { errorCode } from "../files.ts"

const LARGEST_TEXT = 16 << 20

/** The size of a readable plain file that lies in the folder, links followed; else null. The folder's author is not trusted. */
export const sizeWithin = (root: string, path: string): number | null => {
  // Most paths that are asked for are absent, and an exception costs more than the look.
  if (!existsSync(join(root, path))) return null
  try {
    const real = realpathSync.native(join(root, path))
    const stats = lstatSync(real)
    accessSync(real, constants.R_OK)
    return real.startsWith(`${realpathSync.native(root)}/`) && stats.isFile() ? stats.size : null
  } catch {
    return null
  }
}

/** A folder that a test has locked holds nothing for us. */
const entriesOf = (folder: string): ReadonlyArray<Dirent> => {
  try {
    return readdirSync(folder, { withFileTypes: true })
  } catch (cause) {
    if (["EACCES", "ENOENT", "ENAMETOOLONG"].includes(String(errorCode(cause)))) return []
    throw cause
  }
}

/** Every file under a folder, without following a link or entering the folders that `skips` names. */
export const filesUnder = (root: string, skips: (name: string) => boolean, folder = ""): ReadonlyArray<string> =>
  entriesOf(join(root, folder)).flatMap((entry) => {
    const path = joinPath(folder, entry.name)
    // A name that is not UTF-8 cannot be spelled back.
    if (entry.name.includes("\ufffd")) return []
    return !entry.isDirectory() ? [path] : skips(entry.name) ? [] : filesUnder(root, skips, path)
  })

export const isInstalled = (name: string): boolean => name === "node_modules" || name === ".git"

/** A checkout as it is on disk. It is listed only if someone asks. */
export const checkoutTree = (root: string): Tree => {
  let paths: ReadonlyArray<string> | undefined
  return {
    paths: () => (paths ??= filesUnder(root, isInstalled).toSorted()),
    has: (path) => sizeWithin(root, path) !== null,
    text: (path) =>
      (sizeWithin(root, path) ?? Infinity) > LARGEST_TEXT ? "" : decodeLossy(readFileSync(join(root, path))),
  }
}
