import type { FailureEdge } from "../envelope.ts"
import { currentRound, type Route } from "../route/route.ts"
import { spendsIn, type Stage } from "../route/spend.ts"
import { bounded } from "../text.ts"
import { type Lane, standingOf, updatedAt, wasCancelled } from "./standing.ts"
import { evidenceOf, type Tone } from "./words.ts"

export const DAY_MS = 24 * 60 * 60 * 1000
const LONGEST_TEXT = 300

export type Setback = "AttemptFailed" | "Paused" | "Blocked"

/** What the lanes, the filters and the charts need of a route. Its journal is unpacked only when its page opens. */
export interface Card {
  readonly bead: string
  readonly issue: string
  readonly title: string
  readonly labels: ReadonlyArray<string>
  readonly domain: string
  readonly agent: string | null
  readonly lane: Lane
  readonly label: string
  readonly why: string
  readonly superseded: boolean
  readonly updatedAt: string
  readonly evidence: ReadonlyArray<readonly [name: string, tone: Tone, word: string]>
  /** Null until the judges or a person have settled it. */
  readonly accepted: boolean | null
  /** Null for a report, and for a change that was not accepted. */
  readonly merged: boolean | null
  readonly usd: number | null
  /** In the day before the board was built. */
  readonly recentUsd: number | null
  readonly ms: Readonly<Partial<Record<Stage, number>>>
  readonly setbacks: ReadonlyArray<readonly [Setback, FailureEdge]>
  /** Which of the page's packs holds its journal. The live page asks its server instead. */
  readonly pack?: number
}

export const totalUsd = (prices: ReadonlyArray<number | null>): number | null =>
  prices.reduce((sum, usd) => (usd === null ? sum : (sum ?? 0) + usd), null)

export const cardOf = (route: Route, superseded: boolean, now: number): Card => {
  const { bead, issue, title, labels } = route.opened
  const { lane, label, why } = standingOf(route, superseded)
  const round = currentRound(route)
  const spends = spendsIn(route.events)
  const ms: Partial<Record<Stage, number>> = {}
  for (const { stage, usage } of spends) ms[stage] = Math.round((ms[stage] ?? 0) + usage.ms)
  const accepted = route.rounds.some((each) => each.accepted)
  const refused = route.state === "closed" || (route.state === "failed" && !wasCancelled(route))
  return {
    bead,
    issue,
    title: bounded(title, LONGEST_TEXT),
    labels,
    domain: route.classified.classification.domain,
    agent: route.admitted?.agent ?? null,
    lane,
    label,
    why: bounded(why, LONGEST_TEXT),
    superseded,
    updatedAt: updatedAt(route),
    evidence: round?.gate ? evidenceOf(round).map(({ name, tone, word }) => [name, tone, word]) : [],
    accepted: accepted || (refused ? false : null),
    merged: accepted && route.classified.deliverable === "change" ? route.state === "closed" : null,
    usd: totalUsd(spends.map(({ usage }) => usage.usd)),
    recentUsd: totalUsd(spends.map(({ at, usage }) => (now - Date.parse(at) < DAY_MS ? usage.usd : null))),
    ms,
    setbacks: route.events.flatMap((event) =>
      "diagnosis" in event && event.diagnosis.failure_edge !== "none"
        ? [[event.type, event.diagnosis.failure_edge] as const]
        : [],
    ),
  }
}
