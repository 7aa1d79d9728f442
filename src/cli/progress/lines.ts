import type { Route } from "../../domain/route/route.ts"
import { standingOf } from "../../domain/story/standing.ts"
import { momentLine, timelineOf } from "../../domain/story/timeline.ts"
import { crewLine } from "../../domain/story/words.ts"
import { plural } from "../../domain/text.ts"
import type { ProgressEvent } from "../../services/progress.ts"
import { plain } from "../render/plain.ts"

const about = (route: Route, lines: ReadonlyArray<string>): ReadonlyArray<string> =>
  lines.map((line) => `[${plain(route.opened.issue)}] ${plain(line)}`)

/** The cycle's log: one fact a line, each under its issue's id, so that parallel routes can be told apart by grep. */
export const logLines = (event: ProgressEvent): ReadonlyArray<string> => {
  switch (event.type) {
    case "CycleStarted":
      return event.issues.length === 0 ? [] : [`Cycle ${event.cycle}: ${plural(event.issues.length, "issue")}`]
    case "RouteMoved": {
      const { route, newEvents } = event
      const moments = timelineOf(route, route.events.slice(route.events.length - newEvents))
      return about(
        route,
        moments.flatMap((moment) => [momentLine(moment), ...moment.findings.map((finding) => `- ${finding}`)]),
      )
    }
    case "RouteRested": {
      const { route } = event
      return about(route, [...(route.crew === null ? [] : [crewLine(route.crew)]), `Now: ${standingOf(route).label}`])
    }
    case "CycleEnded":
      return []
  }
}
