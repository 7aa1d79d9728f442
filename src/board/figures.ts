import type { Stage } from "../domain/route/spend.ts"
import { type Card, DAY_MS, type Setback, totalUsd } from "../domain/story/card.ts"
import { dollars, duration, spaced } from "../domain/story/words.ts"
import { plural } from "../domain/text.ts"
import type { Board } from "./model.ts"

/** A chart, and the table that says the same. A null value is a gap, never a zero. */
export interface Figure {
  readonly title: string
  readonly note: string
  /** The one number to take away, if there is one. */
  readonly headline?: string
  readonly shape: "trend" | "bars" | "stacked"
  /** What follows a ` · ` is drawn on a second line. */
  readonly labels: ReadonlyArray<string>
  /** More about each label, for the table and the tooltip. */
  readonly remarks?: ReadonlyArray<string>
  readonly series: ReadonlyArray<{ readonly name: string; readonly values: ReadonlyArray<number | null> }>
  readonly format: (value: number) => string
  readonly max?: number
  readonly whenEmpty: string
}

const MOST_PERIODS = 31

const percent = (rate: number): string => `${Math.round(rate * 100)}%`

const rateOf = (answers: ReadonlyArray<boolean | null>): number | null => {
  const known = answers.filter((answer) => answer !== null)
  return known.length === 0 ? null : known.filter(Boolean).length / known.length
}

interface Periods {
  readonly labels: ReadonlyArray<string>
  readonly groups: ReadonlyArray<ReadonlyArray<Card>>
  readonly unit: string
}

/** Routes by the UTC day of their last event, or by as many days at a time as keep the chart legible. */
const periodsOf = (cards: ReadonlyArray<Card>): Periods => {
  const days = cards.map((card) => Math.floor(Date.parse(card.updatedAt) / DAY_MS))
  const first = days.reduce((a, b) => Math.min(a, b), Infinity)
  const span = days.reduce((a, b) => Math.max(a, b), -Infinity) - first + 1
  const step = Math.max(Math.ceil(span / MOST_PERIODS), 1)
  const groups = Array.from({ length: Math.ceil(span / step) }, (): Array<Card> => [])
  cards.forEach((card, index) => groups[Math.floor(((days[index] ?? first) - first) / step)]?.push(card))
  const date = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" })
  return {
    labels: groups.map((_, index) => date.format((first + index * step) * DAY_MS)),
    groups,
    unit: step === 1 ? "day" : `${step} days`,
  }
}

const acceptance = (cards: ReadonlyArray<Card>): number | null => rateOf(cards.map((card) => card.accepted))
const merging = (cards: ReadonlyArray<Card>): number | null => rateOf(cards.map((card) => card.merged))

const rates = (cards: ReadonlyArray<Card>, { labels, groups, unit }: Periods): Figure => {
  const [accepted, merged] = [acceptance(cards), merging(cards)]
  return {
    title: "Acceptance and merge rate",
    note: `Accepted, of the routes that were settled; merged, of the accepted changes. By ${unit}.`,
    headline: [
      accepted === null ? [] : `${percent(accepted)} accepted`,
      merged === null ? [] : `${percent(merged)} merged`,
    ]
      .flat()
      .join(" · "),
    shape: "trend",
    labels,
    series: [
      { name: "Accepted", values: groups.map(acceptance) },
      { name: "Merged", values: groups.map(merging) },
    ],
    format: percent,
    max: 1,
    whenEmpty: "No route has been settled yet.",
  }
}

const costOfAccepted = (cards: ReadonlyArray<Card>): number | null => {
  const usd = totalUsd(cards.map((card) => card.usd))
  const accepted = cards.filter((card) => card.merged !== null && card.usd !== null).length
  return usd === null || accepted === 0 ? null : usd / accepted
}

const cost = (cards: ReadonlyArray<Card>, { labels, groups, unit }: Periods): Figure => {
  const overall = costOfAccepted(cards)
  return {
    title: "Cost for each accepted change",
    note: `All that was spent, failures included, over the routes that report a price. By ${unit}.`,
    headline: overall === null ? "" : dollars(overall),
    shape: "trend",
    labels,
    series: [{ name: "Cost", values: groups.map(costOfAccepted) }],
    format: dollars,
    whenEmpty: "No accepted change has a reported price.",
  }
}

const STAGES: ReadonlyArray<readonly [Stage, string]> = [
  ["agent", "Agent"],
  ["gate", "Gate"],
  ["entire", "Entire"],
  ["judges", "Judges"],
]

const time = (cards: ReadonlyArray<Card>): Figure => ({
  title: "Time by stage",
  note: "The mean for a route that reached the stage, over all of its rounds. The two judges' times are added.",
  shape: "bars",
  labels: STAGES.map(([, name]) => name),
  series: [
    {
      name: "Mean time",
      values: STAGES.map(([stage]) => {
        const times = cards.flatMap((card) => card.ms[stage] ?? [])
        return times.length === 0 ? null : times.reduce((a, b) => a + b) / times.length
      }),
    },
  ],
  format: duration,
  whenEmpty: "No agent has finished yet.",
})

const SETBACKS: ReadonlyArray<readonly [Setback, string]> = [
  ["AttemptFailed", "Failed attempts"],
  ["Blocked", "Waits for a person"],
  ["Paused", "Outages"],
]

const failures = (cards: ReadonlyArray<Card>): Figure => {
  const setbacks = cards.flatMap((card) => card.setbacks)
  const count = (edge: string, kind?: Setback): number =>
    setbacks.filter(([each, at]) => at === edge && (kind === undefined || each === kind)).length
  const edges = [...new Set(setbacks.map(([, edge]) => edge))].sort((a, b) => count(b) - count(a))
  return {
    title: "Failures by edge",
    note: "The edge is the layer that should change.",
    shape: "stacked",
    labels: edges.map(spaced),
    series: SETBACKS.map(([kind, name]) => ({ name, values: edges.map((edge) => count(edge, kind)) })),
    format: String,
    whenEmpty: "Nothing has failed.",
  }
}

const scores = (board: Board): Figure => ({
  title: "Agents' scores and roles",
  note: "For each domain. Senior student from 25, teacher from 50, faculty from 75.",
  shape: "bars",
  labels: board.scores.map(({ agent, domain, role }) => `${agent}, ${role} · ${domain}`),
  remarks: board.scores.map(({ lessons }) => `from ${plural(lessons, "task")}`),
  series: [{ name: "Score", values: board.scores.map(({ score }) => score) }],
  format: (score) => String(Math.floor(score)),
  max: 100,
  whenEmpty: "No task has been scored yet.",
})

const exams = (board: Board): Figure => ({
  title: "Exam results",
  note: "Tasks from this repository's own history. Too few tasks give no figure.",
  shape: "bars",
  labels: board.exams.map(({ agent, set, passed, tasks }) => `${agent} · ${set}, ${passed} of ${tasks}`),
  remarks: board.exams.map(({ interval, usd }) =>
    [
      interval === null ? "too few tasks" : `interval ${interval.map(percent).join(" to ")}`,
      usd === null ? [] : `${dollars(usd)} a task`,
    ]
      .flat()
      .join(", "),
  ),
  series: [{ name: "Passed", values: board.exams.map(({ pass_rate }) => pass_rate) }],
  format: percent,
  max: 1,
  whenEmpty: "No agent has a result. See school exam --help.",
})

const trials = ({ changes }: Board): Figure => ({
  title: "Trials of policy changes",
  note: "The pass rate on held-out tasks, without the change and with it.",
  shape: "bars",
  labels: changes.map(({ id, state }) => `${id} · ${spaced(state)}`),
  remarks: changes.map(({ description, trial }) =>
    trial?.result ? `${description} (p = ${trial.result.p_value.toPrecision(2)})` : description,
  ),
  series: [
    { name: "Without", values: changes.map(({ trial }) => trial?.result?.baseline ?? null) },
    { name: "With", values: changes.map(({ trial }) => trial?.result?.candidate ?? null) },
  ],
  format: percent,
  max: 1,
  whenEmpty: "No trial has finished. See school learn --help.",
})

/** `cards` are those that the filters leave. Scores, exams and trials are always whole. */
export const figuresOf = (board: Board, cards: ReadonlyArray<Card>): ReadonlyArray<Figure> => {
  const periods = periodsOf(cards)
  return [
    rates(cards, periods),
    cost(cards, periods),
    time(cards),
    failures(cards),
    scores(board),
    exams(board),
    trials(board),
  ]
}
