import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Order } from "../domain/dispatch.ts"
import type { ExamTask, Mark } from "../domain/learning/exam.ts"
import type { BadInput, Unavailable } from "./errors.ts"

export type PastCommit = Pick<ExamTask, "commit" | "base" | "title" | "body">

export interface History<Commit = PastCommit> {
  /** How many commits there were to choose from. */
  readonly read: number
  readonly commits: ReadonlyArray<Commit>
}

export interface Sitting extends Pick<Order, "issue" | "classification" | "capability" | "context"> {
  readonly task: ExamTask
  readonly agent: string
}

/** Makes tasks from the repository's history, and has agents sit them. */
export class Examiner extends Context.Tag("school-core/Examiner")<
  Examiner,
  {
    /** Of the default branch's last `depth` commits, those that change both source and tests; the newest first. */
    readonly history: (depth: number) => Effect.Effect<History, BadInput | Unavailable>
    /** How many tests fail before the commit and pass after it. Needs no model. */
    readonly examine: (commit: PastCommit) => Effect.Effect<number, BadInput | Unavailable>
    /** The agent sees neither the answer nor later history. An outage is an error, never a mark. */
    readonly sit: (sitting: Sitting) => Effect.Effect<Mark, BadInput | Unavailable>
  }
>() {}
