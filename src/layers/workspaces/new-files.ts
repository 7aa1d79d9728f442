import { chmodSync, lstatSync, unlinkSync } from "node:fs"
import * as Effect from "effect/Effect"
import { CAPTURE_LIMITS } from "../../domain/capture-limits.ts"
import { folderOf, nameOf } from "../../domain/toolchain/tree.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { onDisk } from "../files.ts"
import { gitFailure } from "../git.ts"
import { agentsGitDir, stagedIn } from "./agents-git.ts"
import { GENERATED } from "./inner-git.ts"
import type { Aim } from "./private-git.ts"
import { bytesOf, type Locate, locator, namesIn, type Raw, under } from "./survey.ts"

export const nulSeparated = (paths: ReadonlyArray<Raw>): Buffer => bytesOf(paths.map((path) => `${path}\0`).join(""))

const NEVER = new Set([".DS_Store", ...GENERATED])
const isWanted = (path: Raw): boolean => !NEVER.has(nameOf(path)) && nameOf(path).toLowerCase() !== ".git"

/** git would wait for ever on a pipe with one of these names. */
const discardPipe = (at: Locate, path: Raw): boolean => {
  const isPipe = /^\.git(?:ignore|attributes)$/i.test(nameOf(path)) && lstatSync(at(path)).isFIFO()
  if (isPipe) unlinkSync(at(path))
  return isPipe
}

/** The files and links at or under a path. A repository that the agent made there is just a folder. */
const filesAt = (at: Locate, path: Raw): ReadonlyArray<Raw> => {
  if (discardPipe(at, path)) return []
  const stats = lstatSync(at(path))
  if (!stats.isDirectory()) return stats.isFile() || stats.isSymbolicLink() ? [path] : []
  // Such a folder stands for all that is in it, and is refused unless it is ignored.
  if (path.length > CAPTURE_LIMITS.pathBytes) return [path]
  if ((stats.mode & 0o500) !== 0o500) chmodSync(at(path), stats.mode | 0o500)
  const inner = namesIn(at, path).map((name) => under(path, name))
  return inner.filter(isWanted).flatMap((entry) => filesAt(at, entry))
}

const ignoredAmong = (paths: ReadonlyArray<Raw>, aim: Aim): Effect.Effect<ReadonlySet<Raw>, Unavailable, Git> =>
  Effect.gen(function* () {
    if (paths.length === 0) return new Set<Raw>()
    // `./` keeps a name that starts with a colon from being read as a pattern.
    const stdin = nulSeparated(paths.map((path) => `./${path}`))
    const args = ["check-ignore", "--no-index", "-z", "--stdin"]
    const { code, stdout, stderr } = yield* (yield* Git).exec(args, { ...aim, stdin })
    if (code !== 0 && code !== 1) return yield* gitFailure("check-ignore", stderr.toString())
    return new Set(
      stdout
        .toString("latin1")
        .split("\0")
        .slice(0, -1)
        .map((path) => path.slice(2)),
    )
  })

export const isUnder = (path: Raw, folders: ReadonlySet<Raw>): boolean =>
  folders.has(path) || (path.includes("/") && isUnder(folderOf(path), folders))

/** The files to capture from among untracked entries: those that are not ignored, or that the agent added by force. */
export const newFiles = (entries: ReadonlyArray<Raw>, aim: Aim): Effect.Effect<ReadonlyArray<Raw>, Unavailable, Git> =>
  Effect.gen(function* () {
    const at = locator(aim.cwd)
    const outer = yield* onDisk(() => new Set(entries.filter((path) => isWanted(path) && !discardPipe(at, path))))
    // An ignored folder may be vast, so it is not entered.
    const ignoredOuter = yield* ignoredAmong([...outer], aim)
    const found = yield* onDisk(() => [...outer].flatMap((path) => (ignoredOuter.has(path) ? [] : filesAt(at, path))))
    const ignoredInner = yield* ignoredAmong(
      found.filter((path) => !outer.has(path)),
      aim,
    )
    const ignored = new Set([...ignoredOuter, ...ignoredInner])
    const staged = ignored.size === 0 ? [] : yield* stagedIn(agentsGitDir(aim.cwd), aim)
    const forced = new Set(staged.map(({ path }) => path).filter((path) => isUnder(path, ignored)))
    const holders = [...ignoredOuter].filter((entry) => [...forced].some((path) => `${path}/`.startsWith(`${entry}/`)))
    const present = yield* onDisk(() => holders.flatMap((path) => filesAt(at, path)))
    return [
      ...found.filter((path) => !ignored.has(path) || forced.has(path)),
      ...present.filter((path) => forced.has(path)),
    ]
  })
