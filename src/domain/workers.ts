import type { Amount } from "./budget.ts"
import type { Config } from "./config/schema.ts"
import { safeName } from "./names.ts"

/** GitHub Actions runs at most this many jobs from one matrix. */
const MAX_WORKERS = 256
const SMALLEST_SHARE_MS = 30 * 60_000

/** The arguments of one `school run --issue`. */
export interface Worker {
  readonly issue: string
  /** The id, safe in the name of a job, an artifact or a concurrency group. */
  readonly key: string
  readonly crews: number
  readonly budget_usd: number
  readonly budget_minutes: number
}

export interface Candidate {
  readonly issue: string
  readonly crews: number
  /** Whether an agent, a test or a judge will run. */
  readonly working: boolean
}

const roundDown = (amount: number): number => Math.floor(amount * 100) / 100

/**
 * Workers cannot see each other's spending, so what is left of the day is split between them. A share is checked only
 * before a step, so there are no more of them than can each have a whole issue's dollars. The rest wait for the next plan.
 */
export const workersFor = (
  candidates: ReadonlyArray<Candidate>,
  left: Amount,
  { issue_usd, issue_time }: Config["budget"],
): ReadonlyArray<Worker> => {
  const affordable = Math.min(
    issue_usd > 0 ? left.usd / issue_usd : Infinity,
    left.ms / Math.min(issue_time, SMALLEST_SHARE_MS),
  )
  const paid = new Set(
    candidates.filter(({ working }) => working).slice(0, Math.min(MAX_WORKERS, Math.max(1, Math.floor(affordable)))),
  )
  return candidates
    .filter((candidate) => !candidate.working || paid.has(candidate))
    .slice(0, MAX_WORKERS)
    .map(({ issue, crews, working }) => ({
      issue,
      key: safeName(issue),
      crews,
      budget_usd: working ? roundDown(left.usd / paid.size) : 0,
      budget_minutes: working ? roundDown(left.ms / paid.size / 60_000) : 0,
    }))
}
