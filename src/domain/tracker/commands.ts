import type { Decision } from "../route/events.ts"
import { eventsOf, type Route } from "../route/route.ts"
import { isTerminal } from "../route/states.ts"

export interface Command {
  readonly verb: "approve" | "reject" | "fix" | "retry" | "cancel" | "include"
  readonly text: string
}

/** A command opens its message. One that is quoted, fenced or mentioned in passing is not meant. */
export const commandIn = (message: string): Command | null => {
  const trimmed = message.trim()
  const [opening, verb] = /^\/(approve|reject|fix|retry|cancel|include)[:,.!]?(?=\s|$)/i.exec(trimmed) ?? []
  if (opening === undefined || verb === undefined) return null
  return { verb: verb.toLowerCase() as Command["verb"], text: trimmed.slice(opening.length).trim() }
}

/** Something that a person wrote, wherever they wrote it. */
export interface Remark {
  /** Unique among all sources, and the same on every reading. */
  readonly id: string
  readonly by: string
  readonly at: string
  readonly text: string
}

/** Trackers keep whole seconds, so the same second counts as not earlier. */
export const notBefore = (time: string, moment: string): boolean =>
  Math.floor(Date.parse(time) / 1000) >= Math.floor(Date.parse(moment) / 1000)

/** The id of a decision that nobody typed: the issue or its pull request was closed, merged or withdrawn. */
export const endingId = (kind: Decision["kind"], route: Route): string => `${kind}:${route.opened.bead}`

export const isRecorded = (route: Route, id: string): boolean =>
  eventsOf(route, "Decided").some(({ decision }) => decision.id === id)

/** Whether the route has yet to hear it. What was said before it opened, or ended, was about something else. */
export const isNews = (route: Route, { id, at }: Remark, endedAt = route.transitions.at(-1)?.at): boolean => {
  const since = isTerminal(route.state) ? endedAt : undefined
  return notBefore(at, since ?? route.opened.at) && !isRecorded(route, id)
}

/** The work that was on show at a moment, or "" if none was. An approval written then waives no later commit. */
const commitSeen = (route: Route, at: string): string => {
  const shown = route.events.findLastIndex(
    (event) => (event.type === "Blocked" || event.type === "Accepted") && notBefore(at, event.at),
  )
  const captured = route.events.slice(0, shown + 1).findLast((event) => event.type === "Captured")
  return captured?.commit ?? ""
}

/** The decision in a trusted person's remark, if it holds one that is new and that the route can take. */
export const decisionIn = (route: Route, remark: Remark, endedAt?: string): Decision | null => {
  const command = commandIn(remark.text)
  if (command === null || command.verb === "include" || !isNews(route, remark, endedAt)) return null
  if (isTerminal(route.state) && command.verb !== "retry") return null
  const seen = command.verb === "approve" ? { commit: commitSeen(route, remark.at) } : {}
  const text = command.verb === "fix" && command.text === "" ? "Address the findings on this work." : command.text
  return { id: remark.id, kind: command.verb, by: remark.by, text, ...seen }
}
