import * as Option from "effect/Option"
import * as S from "effect/Schema"
import { Millis } from "./config/schema.ts"

/** `06:30` or `7am` (the next such local time), a duration such as `8h`, or an ISO time. Undefined if it is none. */
export const parseDeadline = (typed: string, now: number): number | undefined => {
  const text = typed.trim()
  const [, hours, minutes, half] = /^(\d{1,2})(?::([0-5]\d))? ?(am|pm)?$/i.exec(text) ?? []
  if (hours !== undefined) {
    if (half === undefined ? minutes === undefined || Number(hours) > 23 : Number(hours) > 12) return undefined
    const next = new Date(now)
    next.setHours(
      half === undefined ? Number(hours) : (Number(hours) % 12) + (/pm/i.test(half) ? 12 : 0),
      Number(minutes ?? 0),
      0,
      0,
    )
    return next.getTime() > now ? next.getTime() : next.setDate(next.getDate() + 1)
  }
  if (/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(text)) return Date.parse(text) || undefined
  return Option.getOrUndefined(Option.map(S.decodeOption(Millis)(text), (ms) => now + ms))
}
