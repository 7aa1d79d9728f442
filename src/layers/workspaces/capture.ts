import { chmodSync, linkSync, lstatSync, lutimesSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Git, type GitOptions } from "../../services/git.ts"
import type { CaptureRequest } from "../../services/workspaces.ts"
import { onDisk } from "../files.ts"
import { removeTree } from "../remove-tree.ts"
import { fetchLeftBehind } from "./agents-git.ts"
import { type Checkout, partsOf } from "./checkout.ts"
import { isUnder, newFiles, nulSeparated } from "./new-files.ts"
import type { PrivateGit } from "./private-git.ts"
import { type Drift, driftFrom, type Locate, locator, type Raw } from "./survey.ts"

/** A folder to capture: how it differs from its start, and an index of ours that holds that start. */
export interface Source {
  readonly drift: Drift
  readonly aim: GitOptions & { readonly cwd: string }
}

/** In no index of ours, so git reads a file of this date again, however soon after the checkout it was edited. */
const LONG_AGO = new Date("2001-01-01")

export const workspaceSource = (ours: PrivateGit, slot: string, { survey, submodules }: Checkout): Source => {
  const { tree, index } = partsOf(slot)
  const at = locator(tree)
  const scratch = join(slot, "capture-index")
  for (const file of [scratch, `${scratch}.lock`]) removeTree(file)
  // git replaces an index that it writes, so the workspace's own stays as it is.
  linkSync(index, scratch)
  const theirs = new Set(submodules)
  const own = (paths: ReadonlyArray<Raw>): Array<Raw> => paths.filter((path) => !isUnder(path, theirs))
  const { changed, gone, added } = driftFrom(at, survey)
  for (const path of changed) lutimesSync(at(path), LONG_AGO, LONG_AGO)
  // A submodule whose whole folder is gone was removed.
  const removed = gone.filter((path) => theirs.has(path))
  const drift = { changed: own(changed), gone: [...own(gone), ...removed], added: own(added) }
  return { drift, aim: ours.on(tree, scratch) }
}

const makeReadable = (at: Locate, path: Raw): void => {
  const stats = lstatSync(at(path))
  if (stats.isFile() && (stats.mode & 0o400) === 0) chmodSync(at(path), stats.mode | 0o400)
}

const treeOf = (commit: string): Effect.Effect<string | undefined, Unavailable, Git> =>
  Effect.flatMap(Git, (git) => Effect.map(git.object(`${commit}^{tree}`), (tree) => tree?.id))

const snapshot = (request: CaptureRequest, { drift, aim }: Source): Effect.Effect<string, Unavailable, Git> =>
  Effect.gen(function* () {
    const git = yield* Git
    const stage = (flags: ReadonlyArray<string>, paths: ReadonlyArray<Raw>): Effect.Effect<unknown, Unavailable> =>
      paths.length === 0
        ? Effect.void
        : git.run(["update-index", ...flags, "-z", "--stdin"], { ...aim, stdin: nulSeparated(paths) })
    const add = (paths: ReadonlyArray<Raw>): Effect.Effect<unknown, Unavailable> => {
      const at = locator(aim.cwd)
      const readable = onDisk(() => paths.forEach((path) => makeReadable(at, path)))
      return Effect.zipRight(readable, stage(["--add", "--replace"], paths))
    }
    const writeTree = git.run(["write-tree", "--missing-ok"], aim)
    const untracked = yield* newFiles(drift.added, aim)
    const branch = yield* fetchLeftBehind(request, aim)
    const started = yield* treeOf(request.start)
    const untouched = drift.gone.length + drift.changed.length + untracked.length === 0
    if (untouched && branch === undefined && started !== undefined) return started
    yield* stage(["--force-remove"], drift.gone)
    if (branch === undefined) yield* add([...drift.changed, ...untracked])
    else {
      yield* add(drift.changed)
      // If the agent edited files after it switched back, those are its answer and the branch was an experiment.
      if ((yield* writeTree) === started) yield* git.run(["read-tree", branch], aim)
      yield* add(untracked)
    }
    return yield* writeTree
  })

export const capture = (
  ours: PrivateGit,
  request: CaptureRequest,
  source: Source,
): Effect.Effect<string | null, Unavailable, Git> =>
  Effect.gen(function* () {
    const git = yield* Git
    const tree = yield* snapshot(request, source)
    if (tree === (yield* treeOf(request.base))) return null
    const parents = request.parents.flatMap((parent) => ["-p", parent])
    const commit = yield* git.run(["-c", "i18n.commitEncoding=UTF-8", "commit-tree", ...parents, tree], {
      env: ours.identity.env,
      stdin: `${request.message.replaceAll("\0", "").trimEnd()}\n`,
    })
    yield* git.run(["update-ref", request.ref, commit])
    return commit
  })
