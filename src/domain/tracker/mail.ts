import { verdictOf } from "../acceptance.ts"
import { currentRound, reasonOf, type Route } from "../route/route.ts"
import { usageIn } from "../route/spend.ts"
import { costLine } from "../story/words.ts"
import { bounded, oneLine, plural } from "../text.ts"
import { statusOf } from "./status.ts"

export interface Letter {
  readonly subject: string
  /** Plain text: nothing in it is rendered. */
  readonly text: string
}

const LISTED = 50

const line = (text: string, limit = 500): string => bounded(oneLine(text), limit)

/** The address in `Name <address>`. The name is free text, and may itself look like an address. */
export const addressOf = (from: string): string => (/<([^<>]*)>\s*$/.exec(from)?.[1] ?? from).trim().toLowerCase()

const bullets = (lines: ReadonlyArray<string>): ReadonlyArray<string> => [
  ...lines.slice(0, LISTED).map((each) => `- ${line(each)}`),
  ...(lines.length > LISTED ? [`- and ${lines.length - LISTED} more`] : []),
]

/** Asks for a decision. A reply keeps the subject, and with it the token. */
export const questionLetter = (route: Route, token: string): Letter => {
  const { issue, title, url } = route.opened
  const round = currentRound(route)
  const findings = [
    ...(round?.gate?.findings ?? []),
    ...(round?.reviews.cto?.findings ?? []),
    ...(round?.reviews.coo?.findings ?? []),
  ]
  const verdicts = `CTO ${verdictOf(round?.reviews.cto ?? null)}, COO ${verdictOf(round?.reviews.coo ?? null)}`
  return {
    subject: `[school ${token}] Issue ${line(`${issue}: ${title}`, 150)}`,
    text: [
      `Issue ${line(issue)} needs your decision: ${line(route.hold?.reason ?? reasonOf(route), 4000)}`,
      "",
      `Gate ${round?.gate?.project_gate ?? "not_run"}, ${verdicts}.`,
      ...bullets(findings.map(({ summary }) => summary)),
      "",
      `See ${route.pullRequest?.url ?? url ?? `\`school explain ${line(issue)}\``}`,
      `${statusOf(route).next} Start your reply with the command, and keep the subject.`,
    ].join("\n"),
  }
}

export const digestLetter = (day: string, routes: ReadonlyArray<Route>): Letter => {
  const groups = new Map<string, Array<string>>(
    ["Needs your decision", "Accepted", "Failed", "Done", "In progress"].map((headline) => [headline, []]),
  )
  for (const route of routes) {
    const { issue, title } = route.opened
    groups
      .get(statusOf(route).headline)
      ?.push(`${issue} ${line(title, 100)}: ${route.pullRequest?.url ?? reasonOf(route)}`)
  }
  const sections = [...groups].flatMap(([headline, lines]) =>
    lines.length === 0 ? [] : [headline, ...bullets(lines), ""],
  )
  return {
    subject: `[school] Digest for ${day}: ${plural(routes.length, "issue")}`,
    text: [...sections, `Their cost so far: ${costLine(usageIn(routes.flatMap(({ events }) => events)))}.`].join("\n"),
  }
}
