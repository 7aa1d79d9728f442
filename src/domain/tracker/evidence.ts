import { verdictOf } from "../acceptance.ts"
import type { Finding } from "../evidence.ts"
import type { GateFinding } from "../gate/result.ts"
import { code, codeBlock, inline, table } from "../markdown.ts"
import { fold } from "../route/fold.ts"
import { refusalOf } from "../route/refusal.ts"
import { attemptsUsed, currentRound, reasonOf, RETRY_LIMIT, type Round, type Route } from "../route/route.ts"
import { usageIn } from "../route/spend.ts"
import { isTerminal } from "../route/states.ts"
import { routeId } from "../route/view.ts"
import { costLine, crewLine, findingLine, placeOf, shortCommit } from "../story/words.ts"
import { plural } from "../text.ts"
import { statusOf } from "./status.ts"

const judged = (finding: Finding): string => `- ${inline(findingLine(finding))}`

const gateFinding = (finding: GateFinding): string => {
  const { summary, advice, excerpt } = finding
  const place = placeOf(finding)
  return `- ${place && `${code(place)} `}${inline(`${summary} ${advice}`)}${excerpt ? `\n\n${codeBlock(excerpt)}\n` : ""}`
}

const judgeRow = (round: Round, role: "cto" | "coo"): ReadonlyArray<string> => {
  const review = round.reviews[role]
  const verdict = verdictOf(review)
  const detail = verdict === "not_run" ? inline(review?.reason ?? "") : `score ${review?.score}`
  return [role.toUpperCase(), inline(verdict), detail]
}

const checksTable = (round: Round): string => {
  const { gate, sensor, waived } = round
  const person = waived ? ", waived by a person" : gate?.needs_human ? ", needs a person" : ""
  const answer = `${gate?.project_gate ?? "not_run"}${person}`
  return table(
    ["Check", "Result", "Detail"],
    [
      ["**Gate**", `**${inline(answer)}**`, inline(gate?.reason ?? "")],
      ...(gate?.checks ?? []).map(({ name, status, detail }) => [name, status, detail].map(inline)),
      ["Entire", inline(sensor?.status ?? "not_run"), inline(sensor?.reason ?? "")],
      judgeRow(round, "cto"),
      judgeRow(round, "coo"),
    ],
  )
}

const routeLines = (route: Route, round: Round | undefined): string => {
  const { intent, domain, difficulty, primary_workflow } = route.classified.classification
  const { crew } = route
  const commit = round?.artifact?.commit
  return [
    `Route: ${code(routeId(route.opened.bead))}, ${inline(`${intent}, ${domain}, ${difficulty}, ${primary_workflow}`)}`,
    round && `Agent: ${inline(`${round.dispatch.agent} through ${round.dispatch.dispatcher}`)}`,
    commit && `Commit: ${code(shortCommit(commit))}`,
    crew && inline(crewLine(crew)),
    `Cost: ${inline(costLine(usageIn(route.events)))}`,
    `Tries: ${plural(route.rounds.length, "round")}, ${attemptsUsed(route)} of ${RETRY_LIMIT} attempts`,
  ]
    .flatMap((line) => (line ? [`- ${line}`] : []))
    .join("\n")
}

const section = (title: string, lines: ReadonlyArray<string>): ReadonlyArray<string> =>
  lines.length === 0 ? [] : [`**${title}**`, lines.join("\n")]

/** What was checked in one round. Findings come last, so that a cut loses them and never a verdict. */
export const evidenceMarkdown = (route: Route, round: Round | undefined): string =>
  [
    ...(round === undefined ? [] : [checksTable(round)]),
    routeLines(route, round),
    ...section("What the gate found", round?.gate?.findings.map(gateFinding) ?? []),
    ...section("What the CTO found", round?.reviews.cto?.findings.map(judged) ?? []),
    ...section("What the COO found", round?.reviews.coo?.findings.map(judged) ?? []),
    ...section("What Entire found", round?.sensor?.findings.map(judged) ?? []),
  ].join("\n\n")

/** Why the last thing that a person asked for was not done, until the work moves on. */
const refusalNote = ({ events, opened }: Route): string | null => {
  const index = events.findLastIndex(({ type }) => type === "Decided" || type === "Dispatched")
  const last = events[index]
  const before = fold(events.slice(0, index))
  // The `retry` that opened a route is its first decision, and was obeyed.
  if (last?.type !== "Decided" || before === undefined || (opened.generation > 1 && before.admitted === null))
    return null
  const { by, kind } = last.decision
  const refusal = isTerminal(before.state) ? null : refusalOf(before, last.decision)
  return refusal && `**Not done:** ${inline(`${by} asked to ${kind} this, but ${refusal}.`)}`
}

/** The route as it now stands. `where` is Markdown that names the pull request or the branch. The route is redacted. */
export const accountOf = (route: Route, where: string | null): string => {
  const { headline, next } = statusOf(route)
  return [
    `### School: ${headline}`,
    inline(route.state === "blocked" && route.hold !== null ? route.hold.reason : reasonOf(route)),
    refusalNote(route),
    [where, next].filter(Boolean).join(" "),
    evidenceMarkdown(route, currentRound(route)),
  ]
    .filter(Boolean)
    .join("\n\n")
}
