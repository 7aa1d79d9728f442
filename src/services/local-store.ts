import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Unavailable } from "./errors.ts"

/** Files that stay on this runner: briefs, reports, logs and caches. A ref is a relative path. */
export class LocalStore extends Context.Tag("school-core/LocalStore")<
  LocalStore,
  {
    readonly path: (ref: string) => string
    /** Null if there is none. */
    readonly read: (ref: string) => Effect.Effect<string | null, Unavailable>
    /** A reader sees the old text or the new, never a part. */
    readonly write: (ref: string, text: string) => Effect.Effect<void, Unavailable>
  }
>() {}
