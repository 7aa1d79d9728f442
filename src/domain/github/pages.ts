import { defuse, fitted, prose } from "../markdown.ts"
import type { Round, Route } from "../route/route.ts"
import { bounded, oneLine } from "../text.ts"
import { accountOf, evidenceMarkdown } from "../tracker/evidence.ts"
import { withoutComments } from "./strangers.ts"

const STATUS_MARK = "<!-- school:status -->"
const TITLE_LIMIT = 256
// Together these stay under GitHub's limit for a body.
const LIMITS = { summary: 20_000, evidence: 30_000, template: 10_000, account: 15_000, report: 50_000 }

const REPORT_ELSEWHERE = "The report stayed on the runner that wrote it. Reply `/fix write it again` for a new one."

export const isStatusComment = (body: string): boolean => body.startsWith(STATUS_MARK)

/** Tells this route's pull request from one that an earlier route opened on the same branch. */
export const routeMark = (route: Route): string => `<!-- school:route ${encodeURIComponent(route.opened.bead)} -->`

const opening = (name: string): string => `<!-- school:${name} -->`
const closing = (name: string): string => `<!-- /school:${name} -->`

// Only `<` in a fence survives escaping, so that is where other text could imitate a mark.
const unmarked = (markdown: string): string => markdown.replace(/(<!-- \/?school):/g, "$1\u2060:")

const region = (name: string, markdown: string): string =>
  `${opening(name)}\n\n${unmarked(markdown)}\n\n${closing(name)}`

const regionIn = (body: string, name: string): string | undefined => {
  const start = body.indexOf(opening(name))
  const end = body.indexOf(closing(name), start)
  return start < 0 || end < 0 ? undefined : body.slice(start, end + closing(name).length)
}

const withRegion = (body: string, name: string, fresh: string): string => {
  const old = regionIn(body, name)
  return old === undefined ? `${body}\n\n${fresh}` : body.replace(old, () => fresh)
}

/** The one comment on the issue. A report that is no longer at hand is kept from the comment as it was. */
export const statusComment = (route: Route, where: string | null, report: string | null, before: string): string => {
  const account = accountOf(route, where)
  const shown =
    route.classified.deliverable !== "report"
      ? undefined
      : report === null
        ? (regionIn(before, "report") ?? (route.state === "accepted" ? REPORT_ELSEWHERE : undefined))
        : region("report", fitted(`### Report\n\n${prose(report)}`, LIMITS.report))
  return shown === undefined
    ? `${STATUS_MARK}\n${fitted(region("account", account), LIMITS.account + LIMITS.report)}`
    : `${STATUS_MARK}\n${region("account", fitted(account, LIMITS.account))}\n\n${shown}`
}

/** The title, or the commit's where the repository writes conventional commits. */
export const pullTitle = (route: Route, subject: string): string =>
  bounded(defuse(oneLine(/^[a-z]+(?:\([^)]*\))?!?: /.test(subject) ? subject : route.opened.title)), TITLE_LIMIT)

/** The round that the branch holds. A later repair that failed says nothing about it. */
export const publishedRound = (route: Route): Round | undefined => {
  const before = route.events.slice(0, route.events.findLastIndex(({ type }) => type === "Published") + 1)
  const work = before.findLast((event) => event.type === "Captured")?.work
  return route.rounds.find(({ dispatch }) => dispatch.id === work)
}

/** Puts a region under the template's heading for it, or else at the end. A comment in a fence is no heading. */
const under = (template: string, heading: RegExp, fresh: string): string => {
  const lines = template.split("\n")
  let fenced = false
  const place = lines.findIndex((line) => {
    if (/^ {0,3}(?:```[^`]*$|~~~)/.test(line)) fenced = !fenced
    return !fenced && /^(?:#{1,6} |\*\*)/.test(line) && heading.test(line)
  })
  return place < 0 ? `${template}\n\n${fresh}` : lines.toSpliced(place + 1, 0, "", fresh, "").join("\n")
}

/** A new pull request's body before our regions are filled. The template's boxes stay unticked: they are promises. */
export const pullFrame = (route: Route, template: string): string => {
  const plain = fitted(unmarked(withoutComments(template.replace(/\r\n?/g, "\n"))).trim(), LIMITS.template)
  const summarised = under(plain, /summary|descri|what|change|overview/i, region("summary", ""))
  const framed = under(summarised, /\btest|verif|validat|evidence/i, region("evidence", ""))
  return `${routeMark(route)}\nCloses #${route.opened.issue}\n\n${framed.trim()}`
}

/** The body with our regions up to date. What a person wrote around them stays. */
export const pullBody = (route: Route, report: string | null, before: string): string => {
  const round = publishedRound(route)
  const warning =
    round?.accepted === true ? "" : "**This is a draft: it has not been accepted.** The issue says why.\n\n"
  const evidence = region("evidence", fitted(warning + evidenceMarkdown(route, round), LIMITS.evidence))
  const body = withRegion(before.replace(/\r\n?/g, "\n"), "evidence", evidence)
  if (report === null || report.trim() === "" || round !== route.rounds.at(-1)) return fitted(body)
  const summary = fitted(`_The agent's own account, which nothing has checked:_\n\n${prose(report)}`, LIMITS.summary)
  return fitted(withRegion(body, "summary", region("summary", summary)))
}
