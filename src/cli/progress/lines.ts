import type { Route } from "../../domain/route/route.ts"
import { momentLine, newsOf } from "../../domain/story/timeline.ts"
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
    case "RouteMoved":
      return about(
        event.route,
        newsOf(event.route, event.newEvents).flatMap((moment) => [
          momentLine(moment),
          ...moment.findings.map((finding) => `- ${finding}`),
        ]),
      )
    case "RouteRested":
      return about(event.route, event.route.crew === null ? [] : [crewLine(event.route.crew)])
    case "CycleEnded":
      return []
  }
}
