import {
  chmodSync,
  ftruncateSync,
  lstatSync,
  mkdirSync,
  openSync,
  closeSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from "node:fs"
import { join } from "node:path"
import type { WorkspaceRequest } from "../../services/workspaces.ts"
import { readIfPresent } from "../files.ts"
import { joinBytes, removeTree } from "../remove-tree.ts"
import { partsOf } from "./checkout.ts"
import { configValue, type PrivateGit } from "./private-git.ts"

/** What setup and test runs put in a checkout. Never captured, unless the project tracks the folder. */
export const GENERATED = ["node_modules", ".venv", "__pycache__", ".pytest_cache"]

interface Contents extends Pick<WorkspaceRequest, "commit" | "purpose" | "base"> {
  /** The user's tags, in the format of `packed-refs`: some builds take their version from `git describe`. */
  readonly tags: string
  readonly usersGitDir: string
}

interface Folder {
  readonly [name: string]: Folder | Buffer
}

/** A file that has another name too could be anywhere, so only one that is ours alone is written in place. */
const layFile = (path: string, content: Buffer): void => {
  const stats = lstatSync(path, { throwIfNoEntry: false })
  if (stats?.isFile() !== true || stats.nlink > 1 || (stats.mode & 0o700) !== 0o600) {
    removeTree(path)
    return writeFileSync(path, content)
  }
  if (stats.size === content.length && readFileSync(path).equals(content)) return
  const file = openSync(path, "r+")
  try {
    writeFileSync(file, content)
    ftruncateSync(file, content.length)
  } finally {
    closeSync(file)
  }
}

/** Makes a folder hold exactly this. What is there is reused, since freeing disk blocks costs more than all the rest. */
const lay = (path: string, folder: Folder): void => {
  const stats = lstatSync(path, { throwIfNoEntry: false })
  if (stats?.isDirectory() !== true) {
    removeTree(path)
    mkdirSync(path)
  } else if ((stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700)
  for (const name of readdirSync(path, "buffer"))
    if (!Object.hasOwn(folder, name.toString())) removeTree(joinBytes(Buffer.from(path), name))
  for (const [name, entry] of Object.entries(folder))
    if (Buffer.isBuffer(entry)) layFile(join(path, name), entry)
    else lay(join(path, name), entry)
}

/**
 * Gives a workspace a `.git` of its own, which borrows the user's objects and has none of their settings or
 * remotes. We never run git with it.
 */
export const writeInnerGit = (
  ours: PrivateGit,
  slot: string,
  { commit, purpose, base, tags, usersGitDir }: Contents,
): void => {
  const { tree, index } = partsOf(slot)
  const { name, email } = ours.identity
  const own = base?.branch.split("/")[0] === "work" ? "school" : "work"
  const branches = `${commit} refs/heads/${own}\n${base === undefined ? "" : `${base.commit} refs/heads/${base.branch}\n`}`
  const shallow = readIfPresent(join(usersGitDir, "shallow"))
  lay(join(tree, ".git"), {
    HEAD: Buffer.from(purpose === "agent" ? `ref: refs/heads/${own}\n` : `${commit}\n`),
    // An empty file would free its block.
    "packed-refs": Buffer.from(`# pack-refs with:\n${purpose === "agent" ? branches : ""}${tags}`),
    config: Buffer.from(
      `${ours.format}[gc]\nauto = 0\n[user]\nname = ${configValue(name)}\nemail = ${configValue(email)}\n`,
    ),
    index: readFileSync(index),
    objects: { info: { alternates: Buffer.from(`${join(usersGitDir, "objects")}\n`) } },
    refs: {},
    info: { exclude: Buffer.from(`${GENERATED.join("\n")}\n`) },
    ...(shallow && { shallow }),
  })
}
