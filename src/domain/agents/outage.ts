import parseDuration from "parse-duration"

export type OutageKind = "auth" | "limit" | "unreachable"

const code = (digits: string): string => String.raw`(?:^|\b(?:http|status|error|code)\b[ :"(]{1,4})(?:${digits})\b`
const anyOf = (...patterns: ReadonlyArray<string>): RegExp => new RegExp(patterns.join("|"), "i")

const LIMIT = String.raw`usage limit|hit your [\w -]{0,20}limit|rate[ _-]limit(?:[ _](?:error|reached|exceeded)|ed)|too many requests|insufficient[ _](?:quota|credits)|exceeded your current quota|quota exceeded|credit balance is too low`
const AUTH = String.raw`(?:invalid|incorrect|missing|no) (?:x-)?api[ _-]key|authentication[ _](?:error|failed)|not (?:logged|signed) in|run /login|(?:log|sign) ?in again|token (?:has |is )?(?:expired|revoked)`

const PROVIDER_ERRORS: ReadonlyArray<readonly [OutageKind, RegExp]> = [
  ["limit", anyOf(LIMIT, "rate[ _-]limit", "billing", code("402|429"))],
  [
    "auth",
    anyOf(
      AUTH,
      "unauthori[sz]ed",
      "missing environment variable",
      "no (?:models?|inference provider)",
      code("401|403"),
    ),
  ],
  [
    "unreachable",
    anyOf(
      "overloaded|at capacity|high demand|service unavailable|bad gateway|internal server error",
      "connection (?:error|failed|refused|reset|closed)|unable to connect|fetch failed|error sending request|network",
      "stream disconnected|request timed out|socket hang up|^terminated$|reconnecting",
      "ECONN(?:REFUSED|RESET)|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENETUNREACH",
      // A model that does not exist is a fault of the config, not of the work.
      "model_not_found",
      code(String.raw`404|408|5\d\d`),
    ),
  ],
]

const PLAIN_WORDS: typeof PROVIDER_ERRORS = [
  ["limit", anyOf(LIMIT)],
  ["auth", anyOf(AUTH)],
]

const kindIn = (table: typeof PROVIDER_ERRORS, text: string): OutageKind | null =>
  table.find(([, pattern]) => pattern.test(text))?.[0] ?? null

/** What a CLI's or a provider's own error means. Null if the work itself failed. */
export const outageInError = (error: string): OutageKind | null => kindIn(PROVIDER_ERRORS, error)

/** For a line that anything may have printed, a failing test included: only a provider's plain words count. */
export const outageInOutput = (line: string): OutageKind | null =>
  /assert|\bexpect|\bnot ok\b|\btests?\b|\bshould\b/i.test(line) ? null : kindIn(PLAIN_WORDS, line)

export interface Now {
  readonly ms: number
  /** An IANA name; default: the machine's. A CLI prints its reset time by the local clock. */
  readonly timeZone?: string | undefined
}

const DAY_MS = 86_400_000
const LONGEST_WAIT_MS = 8 * DAY_MS
const MONTHS = "janfebmaraprmayjunjulaugsepoctnovdec"
const CLOCK_TIME =
  /(?:resets?|again)(?: at| on)? (?:([a-z]{3})[a-z]* (\d\d?)(?:st|nd|rd|th)?,?(?: \d{4},?)?(?: at)? )?(\d\d?)(?::(\d\d))? ?([ap])m(?: \(([\w/+-]+)\))?/i

/** How far the zone's clocks are ahead of UTC. NaN for a zone that does not exist. */
const offsetMs = ({ ms, timeZone }: Now): number => {
  try {
    return Date.parse(`${new Date(ms).toLocaleString("sv", { timeZone }).replace(" ", "T")}Z`) - (ms - (ms % 1000))
  } catch {
    return NaN
  }
}

const byTheClock = (text: string, now: Now): number | null => {
  const [, month, day, hour, minute = "0", half, timeZone = now.timeZone] = CLOCK_TIME.exec(text) ?? []
  if (hour === undefined) return null
  const offset = offsetMs({ ms: now.ms, timeZone })
  const local = new Date(now.ms + offset)
  const time = [(Number(hour) % 12) + (half?.toLowerCase() === "p" ? 12 : 0), Number(minute)] as const
  const year = local.getUTCFullYear()
  const candidates = [0, 1].map((next) =>
    month === undefined
      ? Date.UTC(year, local.getUTCMonth(), local.getUTCDate() + next, ...time)
      : Date.UTC(year + next, MONTHS.indexOf(month.toLowerCase()) / 3, Number(day), ...time),
  )
  return candidates.map((at) => at - offset).find((at) => at > now.ms) ?? null
}

/** When a message says that the limit will reset, in milliseconds since 1970. */
export const resetIn = (text: string, now: Now): number | null => {
  const seconds = /(?:limit reached\||resets_?at"?: ?)(\d{10})\b/i.exec(text)?.[1]
  if (seconds !== undefined) return Number(seconds) * 1000
  const stamp = /\b\d{4}-\d\d-\d\dT\d\d:\d\d(?::[\d.]{2,12})?(?:Z|[+-]\d\d:\d\d)/.exec(text)?.[0]
  if (stamp !== undefined && Date.parse(stamp) > now.ms) return Date.parse(stamp)
  const wait = /(?:again|retry|resets?) (?:in|after) ~?((?:[\d.]{1,9} ?[dhms][a-z]{0,11},? ?){1,4})/i.exec(text)?.[1]
  return wait === undefined ? byTheClock(text, now) : now.ms + (parseDuration(wait) ?? 0)
}

/** As an ISO time, if it is in the next eight days. Anything else is a misreading, and must not stall a route. */
export const plausibleReset = (at: number | null, now: Now): string | undefined =>
  at !== null && at > now.ms && at <= now.ms + LONGEST_WAIT_MS ? new Date(at).toISOString() : undefined
