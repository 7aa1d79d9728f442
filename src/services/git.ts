import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Unavailable } from "./errors.ts"
import type { Exited } from "./process.ts"
import type { Env } from "./project.ts"

export interface GitOptions {
  /** Default: the user's checkout. */
  readonly cwd?: string
  readonly stdin?: string | Uint8Array
  readonly env?: Env
  readonly timeoutMs?: number
}

export interface GitObject {
  readonly id: string
  readonly type: string
  readonly content: Buffer
}

/** git on the user's repository, with hooks, prompts and housekeeping off. For layers; pipelines use `Repository`. */
export class Git extends Context.Tag("school-core/Git")<
  Git,
  {
    /** Whatever its exit code. */
    readonly exec: (args: ReadonlyArray<string>, options?: GitOptions) => Effect.Effect<Exited, Unavailable>
    /** Its output without the last newline. Any exit code but 0 is a failure. */
    readonly run: (args: ReadonlyArray<string>, options?: GitOptions) => Effect.Effect<string, Unavailable>
    /** The object with this name (an id, a ref, `commit:path`), from one shared process: no subprocess for each read. */
    readonly object: (name: string) => Effect.Effect<GitObject | null, Unavailable>
    /** Many at once, in the same order. */
    readonly objects: (names: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<GitObject | null>, Unavailable>
  }
>() {}
