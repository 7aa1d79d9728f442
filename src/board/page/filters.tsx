import type { VNode } from "preact"
import { useMemo } from "preact/hooks"
import { type Card, DAY_MS } from "../../domain/story/card.ts"
import { LANE_TITLES, LANES } from "../../domain/story/standing.ts"
import { count } from "../../domain/story/words.ts"
import type { Board } from "../model.ts"
import { NO_FILTERS, type Place } from "./place.ts"

type Choices = ReadonlyArray<readonly [value: string, name: string]>

const PERIODS: Choices = [
  ["1", "Last 24 hours"],
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
]

const searchText = ({ issue, bead, title, labels, domain, agent, label, why }: Card): string =>
  [`#${issue}`, `route-${bead}`, title, ...labels, domain, agent, label, why].join("\n").toLowerCase()

/** The cards that hold every word of the search and fit every filter. */
export const useMatches = ({ cards, builtAt }: Board, { q, lane, agent, domain, days }: Place): ReadonlyArray<Card> => {
  const texts = useMemo(() => cards.map(searchText), [cards])
  return useMemo(() => {
    const words = q.toLowerCase().split(/\s+/).filter(Boolean)
    const since = Number(days) > 0 ? Date.parse(builtAt) - Number(days) * DAY_MS : null
    return cards.filter(
      (card, index) =>
        (lane === "" || card.lane === lane) &&
        (agent === "" || card.agent === agent) &&
        (domain === "" || card.domain === domain) &&
        words.every((word) => texts[index]?.includes(word)) &&
        (since === null || Date.parse(card.updatedAt) >= since),
    )
  }, [texts, builtAt, q, lane, agent, domain, days])
}

const distinct = (values: ReadonlyArray<string | null>): Choices =>
  [...new Set(values)]
    .filter((value) => value !== null)
    .sort()
    .map((value) => [value, value])

interface FiltersProps {
  readonly board: Board
  readonly place: Place
  readonly matches: number
  readonly refine: (change: Partial<Place>) => void
}

export const Filters = ({ board: { cards }, place, matches, refine }: FiltersProps): VNode => {
  const agents = useMemo(() => distinct(cards.map((card) => card.agent)), [cards])
  const domains = useMemo(() => distinct(cards.map((card) => card.domain)), [cards])
  const filtered = Object.keys(NO_FILTERS).some((key) => place[key as keyof Place] !== "")
  const select = (key: keyof Place, name: string, any: string, choices: Choices): VNode => (
    <select aria-label={name} value={place[key]} onChange={(event) => refine({ [key]: event.currentTarget.value })}>
      <option value="">{any}</option>
      {choices.map(([value, text]) => (
        <option value={value}>{text}</option>
      ))}
    </select>
  )
  return (
    <div class="filters" role="search">
      <label class="search">
        <span class="unseen">Search</span>
        <input
          id="search"
          type="search"
          placeholder="Search issues, reasons, labels"
          autocomplete="off"
          value={place.q}
          onInput={(event) => refine({ q: event.currentTarget.value })}
        />
        <kbd aria-hidden="true">/</kbd>
      </label>
      {select(
        "lane",
        "Lane",
        "All lanes",
        LANES.map((lane) => [lane, LANE_TITLES[lane]]),
      )}
      {select("agent", "Agent", "All agents", agents)}
      {select("domain", "Domain", "All domains", domains)}
      {select("days", "Period", "All time", PERIODS)}
      <p class="tally">
        <span role="status">
          {filtered && `${count(matches)} of `}
          {count(cards.length)} {cards.length === 1 ? "route" : "routes"}
        </span>
        {filtered && (
          <button type="button" class="link" onClick={() => refine(NO_FILTERS)}>
            Clear filters
          </button>
        )}
      </p>
    </div>
  )
}
