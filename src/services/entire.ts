import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Unavailable } from "./errors.ts"
import type { Workspace } from "./workspaces.ts"

/** The `entire` CLI. */
export class Entire extends Context.Tag("school-core/Entire")<
  Entire,
  {
    /** What it printed about the checkout's changes since `base`. It writes its settings there, so throw it away. */
    readonly review: (checkout: Workspace, base: string) => Effect.Effect<string, Unavailable>
  }
>() {}
