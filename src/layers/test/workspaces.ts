import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import { type Workspace, Workspaces } from "../../services/workspaces.ts"

type Files = Map<string, string>

/** The text of each file, for each commit and each workspace in use. A tracked file of an overlay holds its blob's id. */
export interface MemoryDisk {
  readonly commits: Map<string, Files>
  readonly folders: Map<string, Files>
}

const same = (a: Files, b: Files = new Map()): boolean =>
  a.size === b.size && [...a].every(([path, text]) => b.get(path) === text)

/** Workspaces in memory. A captured commit is named for its ref. */
export const memoryWorkspaces = ({ commits, folders }: MemoryDisk): Layer.Layer<Workspaces> =>
  Layer.sync(Workspaces, () => {
    const uncaptured = new Set<string>()
    const left = new Map<string, Workspace>()
    const use = (workspace: Workspace, heldFor?: string): Effect.Effect<Workspace, never, Scope.Scope> =>
      Effect.acquireRelease(
        Effect.sync(() => (uncaptured.add(workspace.path), workspace)),
        ({ path }, exit) =>
          Effect.sync(() => {
            if (uncaptured.delete(path) && heldFor !== undefined && Exit.isFailure(exit)) left.set(heldFor, workspace)
            else folders.delete(path)
          }),
      )
    let made = 0
    return {
      acquire: ({ commit, overlay, heldFor }) =>
        Effect.suspend(() => {
          const path = `/workspaces/${++made}`
          const files = new Map(commits.get(commit))
          for (const [name, file] of overlay ?? []) {
            if (file === null) files.delete(name)
            else files.set(name, file instanceof Uint8Array ? new TextDecoder().decode(file) : file.blob)
          }
          folders.set(path, files)
          return use({ path, commit, readPaths: [] }, heldFor)
        }),
      abandoned: (dispatchId) =>
        Effect.suspend(() => {
          const workspace = left.get(dispatchId)
          left.delete(dispatchId)
          return workspace === undefined ? Effect.succeed(null) : use(workspace, dispatchId)
        }),
      stamps: (_, paths) => Effect.succeed(paths),
      capture: ({ path, base, ref }) =>
        Effect.sync(() => {
          const files = new Map(folders.get(path))
          uncaptured.delete(path)
          if (same(files, commits.get(base))) return null
          commits.set(ref, files)
          return ref
        }),
    }
  })
