import { cpSync } from "node:fs"
import { basename, join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"
import { type Workspace, Workspaces } from "../../services/workspaces.ts"
import { cacheDir } from "../cache-dir.ts"
import { onDisk } from "../files.ts"
import { identityOf } from "../git-settings.ts"
import { scratchFolder } from "../scratch.ts"

/**
 * A commit's files in a new repository of one commit. A pooled workspace will not do for an exam: its git directory
 * reads the user's objects, and the answer is among them.
 */
export const sealedWorkspace = (
  commit: string,
): Effect.Effect<Workspace, Unavailable, Git | Project | Workspaces | Scope.Scope> =>
  Effect.gen(function* () {
    const git = yield* Git
    const project = yield* Project
    const path = join(yield* scratchFolder(yield* onDisk(() => cacheDir(project))), "work")
    yield* (yield* Workspaces).acquire({ commit, purpose: "clean" }).pipe(
      Effect.flatMap((clean) =>
        onDisk(() =>
          cpSync(clean.path, path, {
            recursive: true,
            verbatimSymlinks: true,
            filter: (file) => basename(file) !== ".git",
          }),
        ),
      ),
      Effect.scoped,
    )
    const env = { ...identityOf(new Map(), {}).env, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" }
    for (const args of [
      ["init", "--quiet", "--template=", "--initial-branch=main"],
      ["add", "--all", "--force"],
      ["commit", "--quiet", "--allow-empty", "--message=Start"],
    ])
      yield* git.run(args, { cwd: path, env })
    return { path, commit, readPaths: [] }
  })
