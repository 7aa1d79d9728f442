import type { ContextNote, Review, SensorReading } from "../../domain/evidence.ts"
import type { GateResult } from "../../domain/gate/result.ts"
import type { Round, Route } from "../../domain/route/route.ts"
import { runFacts, roundHeading, whyFacts, type Fact } from "../../domain/story/facts.ts"
import { LANE_TONES, standingOf } from "../../domain/story/standing.ts"
import { nextSteps } from "../../domain/story/steps.ts"
import { momentLine, timelineOf } from "../../domain/story/timeline.ts"
import * as Words from "../../domain/story/words.ts"
import { plain } from "./plain.ts"
import { commandLine, type Vantage } from "./routes.ts"
import { fit, type Terminal } from "./terminal.ts"

type Lines = ReadonlyArray<string>

const NAME_COLUMNS = 12

const factLines = ({ paint, wrap }: Terminal, facts: ReadonlyArray<Fact>): Lines =>
  facts.map(([name, value]) => wrap(`  ${paint("quiet", fit(name, NAME_COLUMNS))} `, plain(value)))

const badgeLine = (
  terminal: Terminal,
  indent: string,
  name: string,
  { tone, word }: Words.Badge,
  detail: string,
): string =>
  terminal.wrap(
    `${indent}${terminal.sign(tone)} `,
    `${plain(name)} ${terminal.paint(tone, word)}${detail === "" ? "" : `: ${plain(detail)}`}`,
  )

const contextLines = (terminal: Terminal, notes: ReadonlyArray<ContextNote>): Lines =>
  notes.map((note) =>
    badgeLine(terminal, "  ", `Context ${note.layer}`, Words.contextBadge(note), Words.contextDetail(note)),
  )

const gateLines = (terminal: Terminal, gate: GateResult | null, waived: boolean): Lines => [
  badgeLine(terminal, "  ", "Gate", Words.gateBadge(gate, waived), gate?.reason ?? ""),
  ...(gate?.checks ?? []).map(({ name, status, detail }) =>
    badgeLine(terminal, "    ", name, Words.checkBadge(status), detail),
  ),
  ...(gate?.findings ?? []).flatMap((finding) => [
    terminal.wrap("    - ", plain([Words.placeOf(finding), finding.summary].filter(Boolean).join(": "))),
    ...(finding.excerpt ? [terminal.excerpt("      | ", finding.excerpt)] : []),
    ...(finding.advice ? [terminal.wrap("      ", plain(finding.advice))] : []),
  ]),
  ...(gate?.signals ?? []).map((signal) => terminal.wrap("    - ", `For the judges: ${plain(signal)}`)),
]

const opinionLines = (
  terminal: Terminal,
  name: string,
  badge: Words.Badge,
  opinion: Review | SensorReading | null,
): Lines => [
  badgeLine(terminal, "  ", name, badge, opinion?.reason ?? ""),
  ...(opinion?.findings ?? []).map((finding) => terminal.wrap("    - ", plain(Words.findingLine(finding)))),
]

const roundLines = (terminal: Terminal, round: Round, index: number): Lines => {
  const { outcome, sensor, reviews } = round
  return [
    terminal.wrap("", terminal.bold(plain(roundHeading(round, index)))),
    ...contextLines(terminal, round.context),
    badgeLine(terminal, "  ", "Agent", Words.endingBadge(outcome), outcome?.note ?? ""),
    ...gateLines(terminal, round.gate, round.waived),
    ...opinionLines(terminal, "Entire", Words.sensorBadge(sensor), sensor),
    ...opinionLines(terminal, "CTO", Words.reviewBadge(reviews.cto), reviews.cto),
    ...opinionLines(terminal, "COO", Words.reviewBadge(reviews.coo), reviews.coo),
  ]
}

const timelineLines = ({ paint, sign, wrap }: Terminal, route: Route): Lines =>
  timelineOf(route).flatMap((moment, index, all) => [
    ...(moment.at.slice(0, 10) === all[index - 1]?.at.slice(0, 10) ? [] : [`  ${plain(moment.at.slice(0, 10))} UTC`]),
    wrap(`  ${paint("quiet", plain(moment.at.slice(11, 19)))} ${sign(moment.tone)} `, plain(momentLine(moment))),
  ])

/** One route's whole story. It ends with where the route stands and what to type, which stay on the screen. */
export const renderExplain = (terminal: Terminal, route: Route, vantage: Vantage, report: string | null): string => {
  const { bold, excerpt, paint, sign, wrap } = terminal
  const superseded = vantage.isSuperseded(route)
  const { lane, label, why } = standingOf(route, superseded)
  const steps = nextSteps(route, vantage.remote, superseded)
  return [
    [wrap("", `${bold(plain(route.opened.issue))}  ${plain(route.opened.title)}`)],
    [bold("Why this route"), ...factLines(terminal, whyFacts(route))],
    [bold("The run"), ...factLines(terminal, runFacts(route))],
    ...route.rounds.map((round, index) => roundLines(terminal, round, index)),
    [bold("Timeline"), ...timelineLines(terminal, route)],
    ...(report === null ? [] : [[bold("The agent's report"), excerpt("  | ", report)]]),
    [
      wrap(`${sign(LANE_TONES[lane])} `, `${bold(paint(LANE_TONES[lane], label))}: ${plain(why)}`),
      ...steps.flatMap(({ purpose, command }) => [`  ${purpose}:`, commandLine(terminal, "    ", command)]),
    ],
  ]
    .map((lines) => lines.join("\n"))
    .join("\n\n")
}
