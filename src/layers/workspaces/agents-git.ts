import { join, resolve } from "node:path"
import { partition } from "effect/Array"
import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Git, type GitOptions } from "../../services/git.ts"
import type { CaptureRequest } from "../../services/workspaces.ts"
import { readUntrusted } from "../untrusted-files.ts"
import { refuseExcess } from "./excess.ts"
import type { Aim } from "./private-git.ts"
import type { Raw } from "./survey.ts"

// The agent wrote all that is read here: a file may be a pipe, or of any size.
const MOST_TEXT = 1 << 20
const PATIENCE_MS = 60_000

const textOf = (folder: string, name: string): string =>
  readUntrusted(folder, name, MOST_TEXT, "tail")?.bytes.toString() ?? ""

/** The git directory that the agent used. In a linked worktree, `.git` is a file that names it. */
export const agentsGitDir = (tree: string): string =>
  resolve(tree, /^gitdir: (.+)/.exec(textOf(tree, ".git"))?.[1] ?? ".git")

export interface Staged {
  readonly path: Raw
  /** Outside a sparse checkout: missing, but not deleted. */
  readonly skipped: boolean
}

/** What the agent's own index lists. Empty if it cannot be read. */
export const stagedIn = (gitDir: string, aim: Aim): Effect.Effect<ReadonlyArray<Staged>, Unavailable, Git> =>
  Effect.gen(function* () {
    const index = join(gitDir, "index")
    if (readUntrusted(gitDir, "index", 0) === null) return []
    const options = { ...aim, env: { ...aim.env, GIT_INDEX_FILE: index }, timeoutMs: PATIENCE_MS }
    const { stdout } = yield* (yield* Git).exec(["ls-files", "-t", "-z"], options)
    const rows = stdout.toString("latin1").matchAll(/(\S) ([^\0]+)\0/g)
    return Array.from(rows, ([, tag, path = ""]) => ({ path, skipped: tag === "S" }))
  })

/** The last commit that the agent made and then switched away from. One that it reset away is not work to keep. */
export const leftBehind = ({ path, start, since = 0 }: CaptureRequest): string | undefined => {
  const made = new Set<string>()
  let left: string | undefined
  let head = start
  for (const [, from = "", to = "", seconds, action] of textOf(agentsGitDir(path), "logs/HEAD").matchAll(
    /^(\w{40,64}) (\w{40,64}) [^\t\n]* (\d+) \S+\t(\w+)/gm,
  )) {
    if (Number(seconds) < Math.floor(since / 1000)) continue
    if (action === "checkout") left = made.has(from) ? from : left
    else if (action !== "reset") made.add(to)
    head = to
  }
  return made.has(head) ? undefined : left
}

/** A commit's files, each with its id and size. Null if it cannot be read. */
const filesIn = (
  commit: string,
  options: GitOptions,
): Effect.Effect<ReadonlyMap<Raw, { readonly id: string; readonly bytes: number }> | null, Unavailable, Git> =>
  Effect.gen(function* () {
    const { code, stdout } = yield* (yield* Git).exec(["ls-tree", "-r", "-l", "-z", "--full-tree", commit], options)
    if (code !== 0) return null
    const rows = stdout.toString("latin1").matchAll(/\d+ \w+ (\w+) +(\S+)\t([^\0]+)/g)
    return new Map(Array.from(rows, ([, id = "", size, path = ""]) => [path, { id, bytes: Number(size) || 0 }]))
  })

/**
 * Copies that commit's objects into the user's repository, unless it is too large. Each is hashed again on the way in.
 * False if it cannot be read.
 */
export const fetchLeftBehind = (
  { path: tree, start }: CaptureRequest,
  commit: string,
  aim: Aim,
): Effect.Effect<boolean, Unavailable, Git> =>
  Effect.gen(function* () {
    const git = yield* Git
    const theirs = {
      ...aim,
      env: { ...aim.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(agentsGitDir(tree), "objects")) },
      timeoutMs: PATIENCE_MS,
    }
    const [before, after] = [yield* filesIn(start, theirs), yield* filesIn(commit, theirs)]
    if (before === null || after === null) return false
    const differing = [...after].flatMap(([path, { id }]) => (before.get(path)?.id === id ? [] : [path]))
    const [added, changed] = partition(differing, (path) => before.has(path))
    yield* refuseExcess((path) => after.get(path)?.bytes ?? 0, { start, changed, added })
    if ((yield* git.object(commit)) !== null) return true
    const packed = yield* git.exec(["pack-objects", "--revs", "--stdout", "-q"], {
      ...theirs,
      stdin: `${commit}\n^${start}\n`,
    })
    if (packed.code === 0) yield* git.run(["unpack-objects", "-q"], { stdin: packed.stdout })
    return packed.code === 0
  })
