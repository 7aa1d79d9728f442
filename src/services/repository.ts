import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { BadInput, Unavailable } from "./errors.ts"

export interface Tip {
  /** The default branch's short name. */
  readonly branch: string
  readonly commit: string
}

export interface TrackedFile {
  readonly path: string
  readonly mode: string
  readonly blob: string
}

export interface ChangedFile {
  readonly path: string
  /** Null where the file is absent. A rename is a deletion and an addition. */
  readonly before: TrackedFile | null
  readonly after: TrackedFile | null
  /** Its unified diff, as text whatever the attributes say. Empty for a binary file. */
  readonly patch: string
  /** Text whose patch is left empty: it is over 8 MiB, or the change's patches together are over 32 MiB. */
  readonly tooLarge?: boolean | undefined
}

export interface Conventions {
  /** The titles of recent commits. */
  readonly subjects: ReadonlyArray<string>
  /** `Name <address>` if the repository signs off its commits. */
  readonly signOff: string | null
}

/** Reads of the user's history. Answers about commits are cached, since commits never change. */
export class Repository extends Context.Tag("school-core/Repository")<
  Repository,
  {
    /** Fetches the default branch, where runners share a remote. */
    readonly refresh: Effect.Effect<void, Unavailable>
    readonly tip: Effect.Effect<Tip, BadInput | Unavailable>
    /** `owner/name`, where a remote tells it. */
    readonly slug: Effect.Effect<string | null>
    /** The commit that a ref or an id names, or null. */
    readonly resolve: (ref: string) => Effect.Effect<string | null, Unavailable>
    /** Where a published branch now is, a person's commits included: fetched if there is a remote. */
    readonly branchHead: (branch: string) => Effect.Effect<string | null, Unavailable>
    /** Whether any of the user's worktrees is on this branch. */
    readonly isCheckedOut: (branch: string) => Effect.Effect<boolean, Unavailable>
    readonly mergeBase: (a: string, b: string) => Effect.Effect<string | null, Unavailable>
    readonly files: (commit: string) => Effect.Effect<ReadonlyArray<TrackedFile>, Unavailable>
    readonly readFile: (commit: string, path: string) => Effect.Effect<Uint8Array | null, Unavailable>
    readonly changes: (base: string, commit: string) => Effect.Effect<ReadonlyArray<ChangedFile>, Unavailable>
    /** Whether `tip` already holds the change (merged, squashed or rebased), would take it cleanly, or conflicts. */
    readonly standing: (commit: string, tip: string) => Effect.Effect<"merged" | "clean" | "conflict", Unavailable>
    /** A commit that merges the two, with conflict markers in the files listed. */
    readonly merge: (
      commit: string,
      tip: string,
    ) => Effect.Effect<{ readonly commit: string; readonly conflicts: ReadonlyArray<string> }, Unavailable>
    readonly conventions: (commit: string) => Effect.Effect<Conventions, Unavailable>
  }
>() {}
