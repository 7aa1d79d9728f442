import type { Route } from "../../domain/route/route.ts"
import { usageIn } from "../../domain/route/spend.ts"
import { byLane } from "../../domain/story/cycle.ts"
import { LANE_TITLES, LANE_TONES, standingOf, updatedAt } from "../../domain/story/standing.ts"
import { nextSteps } from "../../domain/story/steps.ts"
import { ago, dollars } from "../../domain/story/words.ts"
import { bounded } from "../../domain/text.ts"
import { plain } from "./plain.ts"
import { fit, type Terminal, widthOf } from "./terminal.ts"

const INDENT = "    "
const LONGEST_ID = 30
const LONGEST_REASON = 300

export interface Vantage {
  /** Where the reader finds the branches; null for this repository. */
  readonly remote: string | null
  readonly now: number
  readonly isSuperseded: (route: Route) => boolean
}

/** A command is never wrapped or cut, so that it can be copied. */
export const commandLine = ({ paint }: Terminal, lead: string, command: string): string =>
  `${lead}${paint("quiet", "$")} ${paint("active", plain(command))}`

const routeLines = (terminal: Terminal, route: Route, vantage: Vantage): ReadonlyArray<string> => {
  const { width, bold, paint, sign, wrap } = terminal
  const { lane, label, why } = standingOf(route, vantage.isSuperseded(route))
  const { usd } = usageIn(route.events)
  const id = fit(plain(route.opened.issue), LONGEST_ID).trimEnd()
  const aside = [
    ...(lane === "closed" ? [label] : []),
    ...(usd === null ? [] : [dollars(usd)]),
    ago(updatedAt(route), vantage.now),
  ].join(", ")
  const title = fit(plain(route.opened.title), width - widthOf(id) - aside.length - 8)
  const head = `  ${sign(LANE_TONES[lane])} ${bold(id)}  ${title}  ${paint("quiet", aside)}`
  if (lane === "closed") return [head]
  const [step] = lane === "working" ? [] : nextSteps(route, vantage.remote)
  return [
    head,
    wrap(INDENT, `${label}: ${bounded(plain(why), LONGEST_REASON)}`),
    ...(route.pullRequest === null ? [] : [INDENT + plain(route.pullRequest.url)]),
    ...(step === undefined ? [] : [commandLine(terminal, INDENT, step.command)]),
  ]
}

/** A paragraph for each lane: its routes, why each is there, and the next command. */
export const renderLanes = (
  terminal: Terminal,
  routes: ReadonlyArray<Route>,
  vantage: Vantage,
): ReadonlyArray<string> =>
  byLane(routes, vantage.isSuperseded).map((group) =>
    [
      terminal.bold(`${LANE_TITLES[group.lane]} (${group.routes.length})`),
      ...group.routes.flatMap((route) => routeLines(terminal, route, vantage)),
    ].join("\n"),
  )
