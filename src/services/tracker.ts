import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Issue, RefusedIssue } from "../domain/issue.ts"
import type { Decision } from "../domain/route/events.ts"
import type { Route } from "../domain/route/route.ts"
import type { BadInput, Unavailable } from "./errors.ts"

export interface Listing {
  /** In the order to take them. */
  readonly issues: ReadonlyArray<Issue>
  readonly refused: ReadonlyArray<RefusedIssue>
}

export interface Instruction {
  readonly issue: string
  readonly decision: Decision
}

/** Where issues come from. */
export class Tracker extends Context.Tag("school-core/Tracker")<
  Tracker,
  {
    /** The issues that may be worked on, those already begun among them. One that is not `wanted` is not even read. */
    readonly ready: (wanted: (id: string) => boolean) => Effect.Effect<Listing, BadInput | Unavailable>
    /** Whether an issue that has no route here was finished some other way, for `depends_on`. */
    readonly isDone: (id: string) => Effect.Effect<boolean, Unavailable>
    /** Marks it as ours in the tracker. False if someone else has it. Harmless to repeat. */
    readonly claim: (issue: Issue) => Effect.Effect<boolean, Unavailable>
    /** For a tracker with comments: the issue with those that an agent may see. Read only for an issue being worked on. */
    readonly withDiscussion?: (issue: Issue) => Effect.Effect<Issue, Unavailable>
    /**
     * What people said about these open routes, oldest first, and any `retry` of a route that failed. One that a route
     * already records is ignored.
     */
    readonly instructions: (routes: ReadonlyArray<Route>) => Effect.Effect<ReadonlyArray<Instruction>, Unavailable>
  }
>() {}
