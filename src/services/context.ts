import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Found, Layer } from "../domain/learning/context.ts"
import type { Issue } from "../domain/issue.ts"
import type { Trajectory } from "../domain/learning/trajectory.ts"
import type { BadInput, Unavailable } from "./errors.ts"

export interface ContextQuery {
  readonly issue: Pick<Issue, "title" | "body">
  /** Files are read from this commit, never from a checkout. */
  readonly base: string
  /** The cycle's session id. Null in an exam, where nothing may be told that came after `base`. */
  readonly cycle: string | null
}

export interface ContextSource {
  readonly layer: Layer
  readonly gather: (query: ContextQuery) => Effect.Effect<Found, BadInput | Unavailable>
  /** Told of each trajectory as it is stored. */
  readonly note?: (trajectory: Trajectory) => void
}

/** Where a brief's background comes from, in the order that it is shown. */
export class ContextSources extends Context.Tag("school-core/ContextSources")<
  ContextSources,
  ReadonlyArray<ContextSource>
>() {}
