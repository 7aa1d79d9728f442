import { code, fitted, inline, table } from "../../domain/markdown.ts"
import { currentRound, type Route } from "../../domain/route/route.ts"
import { usageIn } from "../../domain/route/spend.ts"
import { byLane, type CycleAccount, cycleHeadline } from "../../domain/story/cycle.ts"
import { LANE_TITLES, standingOf } from "../../domain/story/standing.ts"
import { nextSteps } from "../../domain/story/steps.ts"
import { crewLine, dollars, evidenceOf, SIGNS, webLink } from "../../domain/story/words.ts"
import { scrub } from "../output.ts"

// GitHub drops a step's summary beyond 1 MiB, and a character takes up to three bytes.
const LONGEST = 340_000

const text = (untrusted: string): string => inline(scrub(untrusted))

const rowOf = (route: Route, remote: string | null): ReadonlyArray<string> => {
  const { lane, label, why } = standingOf(route)
  const [step] = lane === "working" ? [] : nextSteps(route, remote)
  const url = webLink(route.pullRequest?.url)
  const next = url === null ? step && code(scrub(step.command)) : `[Pull request](<${url.replaceAll("|", "%7C")}>)`
  return [
    `${code(scrub(route.opened.issue))} ${text(route.opened.title)}`,
    [`**${label}**: ${text(why)}`, ...(route.crew === null ? [] : [text(crewLine(route.crew))])].join("<br>"),
    evidenceOf(currentRound(route))
      .map(({ name, tone, word }) => `${SIGNS[tone]} ${name}: ${word}`.replaceAll(" ", "&nbsp;"))
      .join("<br>"),
    inline(dollars(usageIn(route.events).usd)),
    next ?? "",
  ]
}

const listOf = (title: string, issues: CycleAccount["waiting"]): ReadonlyArray<string> =>
  issues.length === 0
    ? []
    : [`### ${title}`, issues.map(({ id, reason }) => `- ${code(scrub(id))}: ${text(reason)}`).join("\n")]

export const jobSummary = (result: CycleAccount, remote: string | null): string =>
  fitted(
    [
      `## School cycle ${code(result.cycle)}`,
      inline(cycleHeadline(result)),
      ...(result.stopped === null ? [] : [`> [!WARNING]\n> Stopped early: ${text(result.stopped)}`]),
      ...byLane(result.routes).flatMap(({ lane, routes }) => [
        `### ${LANE_TITLES[lane]}`,
        table(
          ["Issue", "Why", "Evidence", "Cost", "Next"],
          routes.map((route) => rowOf(route, remote)),
        ),
      ]),
      ...listOf("Refused", result.refused),
      ...listOf("Waiting", result.waiting),
    ].join("\n\n"),
    LONGEST,
  )
