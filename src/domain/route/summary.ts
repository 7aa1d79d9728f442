import type { Lesson } from "./events.ts"
import { eventsOf, type Route } from "./route.ts"
import { spendsIn } from "./spend.ts"
import { isTerminal, type State } from "./states.ts"

/** The little that a cycle, the budget and the router need of every route, without folding its journal. */
export interface RouteSummary {
  readonly bead: string
  readonly issue: string
  readonly generation: number
  readonly state: State
  /** It has ended, and nothing is left to do for it. */
  readonly settled: boolean
  /** Issues that depend on this one may start. */
  readonly delivered: boolean
  readonly updatedAt: string
  /** At most one for each attempt. */
  readonly lessons: ReadonlyArray<Lesson & { readonly at: string }>
  /** By UTC day, `YYYY-MM-DD`. */
  readonly spent: Readonly<Record<string, { readonly usd: number; readonly ms: number }>>
}

export const dayOf = (isoTime: string): string => isoTime.slice(0, 10)

export const isSettled = (route: Route): boolean => isTerminal(route.state) && route.learned && route.presented

export const lessonsIn = (route: Route): RouteSummary["lessons"] => {
  const lessons = eventsOf(route, "Learned").flatMap(({ lesson, at }) => (lesson === null ? [] : [{ ...lesson, at }]))
  return [...new Map(lessons.map((lesson) => [lesson.attempt, lesson])).values()]
}

export const summaryOf = (route: Route): RouteSummary => {
  const { bead, issue, generation, at: openedAt } = route.opened
  const spent: Record<string, { usd: number; ms: number }> = {}
  for (const { at, usage } of spendsIn(route.events)) {
    const day = (spent[dayOf(at)] ??= { usd: 0, ms: 0 })
    day.usd += usage.usd ?? 0
    day.ms += usage.ms
  }
  return {
    bead,
    issue,
    generation,
    state: route.state,
    settled: isSettled(route),
    delivered: route.state === "closed" || (route.state === "accepted" && route.classified.deliverable === "report"),
    updatedAt: route.events.at(-1)?.at ?? openedAt,
    lessons: lessonsIn(route),
    spent,
  }
}

/** Each issue's latest route. */
export const latestByIssue = (index: ReadonlyArray<RouteSummary>): ReadonlyMap<string, RouteSummary> => {
  const latest = new Map<string, RouteSummary>()
  for (const summary of index) {
    if (summary.generation > (latest.get(summary.issue)?.generation ?? 0)) latest.set(summary.issue, summary)
  }
  return latest
}
