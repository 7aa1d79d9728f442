import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Deliverable } from "../domain/dispatch.ts"
import type { JudgeRole, Review, SensorReading } from "../domain/evidence.ts"
import type { GateResult } from "../domain/gate/result.ts"
import type { Issue } from "../domain/issue.ts"
import type { Unavailable } from "./errors.ts"

/** What both judges are shown. */
export interface Submission {
  readonly dispatchId: string
  readonly issue: Issue
  readonly deliverable: Deliverable
  /** What a person asked for since the issue was written. */
  readonly requests: ReadonlyArray<string>
  readonly base: string
  readonly commit: string | null
  readonly report: string | null
  readonly gate: GateResult
  readonly sensor: SensorReading | null
}

export class Judges extends Context.Tag("school-core/Judges")<
  Judges,
  {
    /** A judge that errs, times out or cannot be parsed answers `not_run`. */
    readonly review: (role: JudgeRole, submission: Submission) => Effect.Effect<Review, Unavailable>
  }
>() {}
