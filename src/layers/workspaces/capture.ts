import { chmodSync, linkSync, lstatSync, lutimesSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import type { Process } from "../../services/process.ts"
import type { Project } from "../../services/project.ts"
import type { CaptureRequest } from "../../services/workspaces.ts"
import { onDisk } from "../files.ts"
import { gitFailure } from "../git.ts"
import { removeTree } from "../remove-tree.ts"
import { fetchLeftBehind, leftBehind } from "./agents-git.ts"
import { type Checkout, gitKnowsBefore, partsOf } from "./checkout.ts"
import { refuseExcess } from "./excess.ts"
import { isUnder, newFiles, nulSeparated } from "./new-files.ts"
import type { Aim, PrivateGit } from "./private-git.ts"
import { seal } from "./seal.ts"
import { changedAmong, type Drift, driftFrom, type Locate, locator, type Raw } from "./survey.ts"

/** A folder to capture: how it differs from its start, and an index of ours that holds that start. */
export interface Source {
  readonly drift: Drift
  readonly aim: Aim
}

/** In no index of ours, so git reads a file of this date again, however soon after the checkout it was edited. */
const LONG_AGO = new Date("2001-01-01")

/** The files whose times, size or mode are not as in the index. git reads none of them for this. */
const touchedIn = (aim: Aim): Effect.Effect<ReadonlyArray<Raw>, Unavailable, Git> =>
  Effect.gen(function* () {
    const args = ["diff-files", "--name-only", "-z", "--no-renames", "--ignore-submodules"]
    const { code, stdout, stderr } = yield* (yield* Git).exec(args, aim)
    return code === 0
      ? stdout.toString("latin1").split("\0").slice(0, -1)
      : yield* gitFailure("diff-files", String(stderr))
  })

export const workspaceSource = (
  ours: PrivateGit,
  slot: string,
  checkout: Checkout,
): Effect.Effect<Source, Unavailable, Git> =>
  Effect.gen(function* () {
    const { tree, index } = partsOf(slot)
    const at = locator(tree)
    const scratch = join(slot, "capture-index")
    const known = yield* onDisk(() => gitKnowsBefore(slot, checkout))
    const { gone, added, ...seen } = yield* onDisk(() => driftFrom(at, checkout.survey, known))
    const listed = new Set([...gone, ...seen.changed])
    const touched = known === null ? [] : yield* touchedIn(ours.on(tree, index))
    const suspects = touched.filter((path) => !listed.has(path))
    const changed = [...seen.changed, ...(yield* onDisk(() => changedAmong(at, checkout.survey, suspects)))]
    yield* onDisk(() => {
      for (const file of [scratch, `${scratch}.lock`]) removeTree(file)
      // git replaces an index that it writes, so the workspace's own stays as it is.
      linkSync(index, scratch)
      for (const path of changed) lutimesSync(at(path), LONG_AGO, LONG_AGO)
    })
    const theirs = new Set(checkout.submodules)
    const own = (paths: ReadonlyArray<Raw>): Array<Raw> => paths.filter((path) => !isUnder(path, theirs))
    // A submodule whose whole folder is gone was removed.
    const removed = gone.filter((path) => theirs.has(path))
    const drift = { changed: own(changed), gone: [...own(gone), ...removed], added: own(added) }
    return { drift, aim: ours.on(tree, scratch) }
  })

const makeReadable = (at: Locate, path: Raw): void => {
  const stats = lstatSync(at(path))
  if (stats.isFile() && (stats.mode & 0o400) === 0) chmodSync(at(path), stats.mode | 0o400)
}

const treeOf = (commit: string): Effect.Effect<string, Unavailable, Git> =>
  Effect.flatMap(Git, (git) => Effect.map(git.object(`${commit}^{tree}`), (tree) => tree?.id ?? ""))

export const capture = (
  ours: PrivateGit,
  request: CaptureRequest,
  { drift: { changed, gone, added }, aim }: Source,
): Effect.Effect<string | null, Unavailable, Git | Process | Project> =>
  Effect.gen(function* () {
    const git = yield* Git
    const stage = (flag: string, paths: ReadonlyArray<Raw>): Effect.Effect<unknown, Unavailable> =>
      git.run(["update-index", flag, "-z", "--stdin"], { ...aim, stdin: nulSeparated(paths) })
    const untracked = yield* newFiles(added, aim)
    const at = locator(aim.cwd)
    yield* refuseExcess((path) => lstatSync(at(path)).size, { start: request.start, changed, added: untracked })
    yield* onDisk(() => [...changed, ...untracked].forEach((path) => makeReadable(at, path)))
    if (gone.length > 0) yield* stage("--force-remove", gone)
    const baseTree = yield* treeOf(request.base)
    const branch = leftBehind(request)
    if (branch === undefined) return yield* seal(ours, request, { aim, baseTree, paths: [...changed, ...untracked] })
    yield* stage("--add", changed)
    // If the agent edited files after it switched back, those are its answer and the branch was an experiment.
    const edited = (yield* git.run(["write-tree", "--missing-ok"], aim)) !== (yield* treeOf(request.start))
    if (!edited && (yield* fetchLeftBehind(request, branch, aim))) yield* git.run(["read-tree", branch], aim)
    return yield* seal(ours, request, { aim, baseTree, paths: untracked })
  })
