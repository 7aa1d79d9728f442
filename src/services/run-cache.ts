import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Overlay } from "../domain/gate/change.ts"
import type { Run } from "../domain/gate/run.ts"
import type { Unavailable } from "./errors.ts"

export interface RunKey {
  /** Only its tree counts. */
  readonly commit: string
  readonly overlay: Overlay
  /** All else that could alter the results, as a JSON value. */
  readonly recipe: unknown
  /** Run again, and keep the new result. */
  readonly fresh: boolean
  /** Whether a result is worth keeping. */
  readonly keeps: (run: Run) => boolean
}

/** The results of test runs, so that none is paid for twice. */
export class RunCache extends Context.Tag("school-core/RunCache")<
  RunCache,
  {
    /** The kept result, or that of `run`. Callers that ask for one key at once share one run. */
    readonly through: (key: RunKey, run: Effect.Effect<Run, Unavailable>) => Effect.Effect<Run, Unavailable>
  }
>() {}
