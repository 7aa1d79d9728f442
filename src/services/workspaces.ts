import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { Unavailable } from "./errors.ts"
import type { TrackedFile } from "./repository.ts"

export interface Workspace {
  readonly path: string
  readonly commit: string
  /** What a sandbox must be able to read for git to work in it. */
  readonly readPaths: ReadonlyArray<string>
  /** Only if it has any. `edits` lists the files that were changed inside them, which no capture can hold. */
  readonly submodules?: {
    readonly paths: ReadonlyArray<string>
    readonly edits: Effect.Effect<ReadonlyArray<string>, Unavailable>
  }
}

export interface WorkspaceRequest {
  readonly commit: string
  /** `agent` has a git directory of its own to commit in. `clean` holds the commit and nothing else. */
  readonly purpose: "agent" | "clean"
  /** A branch for the workspace's own git to know, so that `git diff main` works there. */
  readonly base?: { readonly branch: string; readonly commit: string } | undefined
  /** Files to put over the commit, or to remove where null. A tracked file keeps its mode and passes through filters. */
  readonly overlay?: ReadonlyMap<string, TrackedFile | Uint8Array | null> | undefined
  /** A dispatch id. Work that was not captured survives our death, a failure or an interruption, for `abandoned`. */
  readonly heldFor?: string | undefined
}

export interface CaptureRequest {
  /** A workspace of ours, or a crew's worktree. */
  readonly path: string
  /** The commit that it started at. */
  readonly start: string
  readonly base: string
  readonly parents: ReadonlyArray<string>
  readonly message: string
  readonly ref: string
  /** When the dispatch began, in milliseconds. A crew's worktree may remember branches of earlier tasks. */
  readonly since?: number | undefined
}

/** The work is past a limit of what a commit may hold, so none was made. Waiting does not mend it. */
export class TooLarge extends Unavailable {}

/** Checkouts from a warm pool: one costs the files that changed, not the repository. */
export class Workspaces extends Context.Tag("school-core/Workspaces")<
  Workspaces,
  {
    /** It returns to the pool when the scope closes. Never waits for another holder. */
    readonly acquire: (request: WorkspaceRequest) => Effect.Effect<Workspace, Unavailable, Scope.Scope>
    /** The workspace that a dead process held for this dispatch, as it was left. */
    readonly abandoned: (dispatchId: string) => Effect.Effect<Workspace | null, Unavailable, Scope.Scope>
    /** A mark for each of these files, which changes whenever the file is written, replaced or removed. */
    readonly stamps: (workspace: Workspace, paths: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<string>>
    /**
     * Commits what the folder holds and keeps it under `ref`; null if that equals `base`. Nothing in the folder runs.
     * After `TooLarge`, a workspace of ours has been moved aside for a person.
     */
    readonly capture: (request: CaptureRequest) => Effect.Effect<string | null, Unavailable>
  }
>() {}
