import { currentRound, type Route } from "./route/route.ts"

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

/** A provider's limit holds for every issue, so a later cycle does not run the only agent into it again. */
export const knownOutage = (routes: ReadonlyArray<Route>, agents: number, now: string): Outages => {
  const limited = routes.find(
    (route) => route.hold?.type === "Paused" && (currentRound(route)?.outcome?.retry_at ?? "") > now,
  )
  const hold = agents > 1 ? null : limited?.hold
  return hold?.type === "Paused" ? { inARow: 0, stopped: hold.reason, retryAt: hold.retry_at } : NO_OUTAGES
}

const FREE_PAUSES = 5
const FIRST_WAIT_MS = 60_000

/** When a paused route may go on: at the reset time, or after a growing wait once it has paused many times in a row. */
export const pausedUntil = ({ hold, events }: Route): string | null => {
  if (hold?.type !== "Paused") return null
  const progress = events.findLastIndex(
    ({ type }) => type === "Verified" || type === "AttemptFailed" || type === "Decided",
  )
  // Our own stops and deaths say nothing of a service.
  const pauses = events
    .slice(progress + 1)
    .filter((event) => event.type === "Paused" && event.diagnosis.failure_edge !== "runtime").length
  if (hold.retry_at !== null || pauses <= FREE_PAUSES) return hold.retry_at
  return new Date(Date.parse(hold.at) + backOffMs(FIRST_WAIT_MS, pauses - FREE_PAUSES)).toISOString()
}
