import type { Config } from "../config/schema.ts"
import { endStatus, standingOf, type Status, type StatusLine } from "../status-grammar.ts"

export const MAX_STATUS_BYTES = 8_000_000

export type Limits = Pick<Config["crew"], "timeout" | "grace" | "start_timeout">

/** What a crew's files show at one moment. */
export interface Sighting {
  readonly status: Status
  /** The status file has passed its limit, and is no longer read. */
  readonly oversized: boolean
  /** The launcher has put the worktree at its start, and has started the agent. */
  readonly launched: boolean
  /** Set once the agent has ended. The code is null if it was killed along with its launcher. */
  readonly exit: { readonly code: number | null } | null
}

export type Verdict =
  | { readonly kind: "exited" | "timeout" | "never_started" | "oversized" }
  /** The agent's word ends the wait: `done`, `failed`, or a block that has outlasted the grace. */
  | { readonly kind: "said"; readonly line: StatusLine }

/** The wait for one crew. Times are milliseconds since 1970. */
export interface Vigil {
  readonly startedAt: number
  readonly blockedSince: number | null
}

export interface Waiting {
  readonly kind: "waiting"
  readonly vigil: Vigil
  /** When the answer changes if the files do not. */
  readonly until: number
}

export const hasBegun = ({ launched, status }: Sighting): boolean => launched || endStatus(status).latest !== null

/** Whether to go on waiting. Finished work is finished, however late we look. */
export const keepVigil = (vigil: Vigil, sighting: Sighting, now: number, limits: Limits): Verdict | Waiting => {
  if (sighting.oversized) return { kind: "oversized" }
  if (sighting.exit !== null) return { kind: "exited" }
  const deadline = vigil.startedAt + limits.timeout
  const status = now >= deadline ? endStatus(sighting.status) : sighting.status
  const line = standingOf(status)
  if (line?.verb === "done" || line?.verb === "failed") return { kind: "said", line }
  const blockedSince = status.open.length === 0 ? null : (vigil.blockedSince ?? now)
  const graceEnds = (blockedSince ?? Infinity) + limits.grace
  if (line !== null && now >= graceEnds) return { kind: "said", line }
  const startBy = hasBegun(sighting) ? Infinity : vigil.startedAt + limits.start_timeout
  if (now >= startBy) return { kind: "never_started" }
  if (now >= deadline) return { kind: "timeout" }
  return { kind: "waiting", vigil: { ...vigil, blockedSince }, until: Math.min(deadline, graceEnds, startBy) }
}
