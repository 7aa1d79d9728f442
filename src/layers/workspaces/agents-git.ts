import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import type { CaptureRequest } from "../../services/workspaces.ts"
import { readUntrusted } from "../untrusted-files.ts"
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
const leftBehind = (gitDir: string, { start, since = 0 }: CaptureRequest): string | undefined => {
  const made = new Set<string>()
  let left: string | undefined
  let head = start
  for (const [, from = "", to = "", seconds, action] of textOf(gitDir, "logs/HEAD").matchAll(
    /^(\w{40,64}) (\w{40,64}) [^\t\n]* (\d+) \S+\t(\w+)/gm,
  )) {
    if (Number(seconds) < Math.floor(since / 1000)) continue
    if (action === "checkout") left = made.has(from) ? from : left
    else if (action !== "reset") made.add(to)
    head = to
  }
  return made.has(head) ? undefined : left
}

/** That commit, with its objects copied into the user's repository. Each is hashed again on the way in. */
export const fetchLeftBehind = (
  request: CaptureRequest,
  aim: Aim,
): Effect.Effect<string | undefined, Unavailable, Git> =>
  Effect.gen(function* () {
    const git = yield* Git
    const gitDir = agentsGitDir(request.path)
    const commit = leftBehind(gitDir, request)
    if (commit === undefined || (yield* git.object(commit)) !== null) return commit
    const packed = yield* git.exec(["pack-objects", "--revs", "--stdout", "-q"], {
      ...aim,
      env: { ...aim.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(gitDir, "objects")) },
      stdin: `${commit}\n^${request.start}\n`,
      timeoutMs: PATIENCE_MS,
    })
    if (packed.code !== 0) return undefined
    yield* git.run(["unpack-objects", "-q"], { stdin: packed.stdout })
    return commit
  })
