import { existsSync, lstatSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { SUBMODULE } from "../../domain/git-modes.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"
import { Repository, type TrackedFile } from "../../services/repository.ts"
import { entriesIn, onDisk } from "../files.ts"
import { scratchFolder } from "../scratch.ts"
import { agentsGitDir } from "../workspaces/agents-git.ts"
import { GENERATED } from "../workspaces/inner-git.ts"
import { makePrivateGit, type PrivateGit, usersCheckoutSettings } from "../workspaces/private-git.ts"
import { submodulesOf } from "../workspaces/submodules.ts"
import { textOfPath } from "../workspaces/survey.ts"

const PATIENCE_MS = 5 * 60_000

type Edits<R> = Effect.Effect<ReadonlyArray<string>, Unavailable, Git | Project | R>

export const submodulesAt = (commit: string): Effect.Effect<ReadonlyArray<TrackedFile>, Unavailable, Repository> =>
  Effect.flatMap(Repository, ({ files }) => files(commit)).pipe(
    Effect.map((files) => files.filter(({ mode }) => mode === SUBMODULE)),
  )

/** A new worktree's submodules are empty folders, until its crew fills them. */
const isFilled = (folder: string): boolean =>
  lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === true && entriesIn(folder).length > 0

const editsIn = (ours: PrivateGit, worktree: string, path: string, commit: string): Edits<Scope.Scope> =>
  Effect.gen(function* () {
    const folder = join(worktree, path)
    if (!(yield* onDisk(() => isFilled(folder)))) return []
    const git = yield* Git
    const settings = usersCheckoutSettings(ours)
    const { env } = ours.on(folder, join(yield* scratchFolder((yield* Project).storeDir), "index"), settings)
    const objects = join(agentsGitDir(folder), "objects")
    const aim = {
      cwd: folder,
      env: existsSync(objects) ? { ...env, GIT_OBJECT_DIRECTORY: objects } : env,
      timeoutMs: PATIENCE_MS,
    }
    // Without the commit the index stays empty, and every file counts as new.
    yield* git.exec(["read-tree", commit], aim)
    const excluded = ["--exclude-standard", ...GENERATED.map((name) => `--exclude=${name}`)]
    const listed = yield* git.run(["ls-files", "--modified", "--others", ...excluded, "-z"], aim)
    const nested = yield* Effect.forEach(yield* submodulesOf(aim), (inner) =>
      editsIn(ours, worktree, join(path, textOfPath(inner.path)), inner.commit),
    )
    return [...listed.split("\0").flatMap((name) => (name === "" ? [] : [join(path, name)])), ...nested.flat()]
  })

/** The files in a crew's submodules that differ from those of `start`, whether or not it committed them there. */
export const submoduleEditsOf = (worktree: string, start: string): Edits<Repository> =>
  Effect.gen(function* () {
    const submodules = yield* submodulesAt(start)
    if (submodules.length === 0) return []
    const ours = yield* makePrivateGit
    const edits = yield* Effect.forEach(submodules, ({ path, blob }) => editsIn(ours, worktree, path, blob))
    return edits.flat().sort()
  }).pipe(Effect.scoped)
