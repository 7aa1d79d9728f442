import type { ExamSummary } from "../domain/learning/exam.ts"
import type { Standing as AgentStanding } from "../domain/learning/scores.ts"
import type { ChangeSummary } from "../domain/learning/trial.ts"
import type { Card } from "../domain/story/card.ts"

export interface Board {
  readonly repository: string
  /** Where a reader fetches the branches from, if they are pushed. */
  readonly remote: string | null
  readonly builtAt: string
  /** Served by `school board --serve`, which also has the diffs and the logs. */
  readonly live: boolean
  /** Newest first. */
  readonly cards: ReadonlyArray<Card>
  readonly scores: ReadonlyArray<AgentStanding>
  readonly exams: ReadonlyArray<ExamSummary>
  readonly changes: ReadonlyArray<ChangeSummary>
}

/** What stays on the runner about a round. Only the live board shows it. */
export const LOCAL_PARTS = ["diff", "report", "log"] as const
export type LocalPart = (typeof LOCAL_PARTS)[number]
