import type { Route } from "./route/route.ts"

const OUTAGES_BEFORE_STOP = 3

/** The outages that a cycle has met in a row. */
export interface Outages {
  readonly inARow: number
  /** Why the cycle takes no more work. */
  readonly stopped: string | null
  readonly retryAt: string | null
}

export const NO_OUTAGES: Outages = { inARow: 0, stopped: null, retryAt: null }

/** A bad login or a known reset time will not pass in seconds, so either stops the cycle at once. */
export const afterRoute = (outages: Outages, { hold }: Route, cycle: string): Outages => {
  if (outages.stopped !== null) return outages
  if (hold?.type !== "Paused" || hold.cycle !== cycle) return NO_OUTAGES
  const inARow = outages.inARow + 1
  const lasting = inARow >= OUTAGES_BEFORE_STOP || hold.retry_at !== null || hold.diagnosis.failure_mode === "auth"
  return { inARow, stopped: lasting ? hold.reason : null, retryAt: hold.retry_at }
}

/** Doubles with each failure in a row, up to an hour. */
export const backOffMs = (firstMs: number, failures: number): number =>
  Math.min(firstMs * 2 ** Math.max(0, failures - 1), Math.max(firstMs, 3_600_000))
