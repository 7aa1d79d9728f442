import type { VNode } from "preact"
import { useMemo, useState } from "preact/hooks"
import { type Card, DAY_MS, totalUsd } from "../../domain/story/card.ts"
import { type Lane, LANE_TITLES, LANE_TONES, LANES } from "../../domain/story/standing.ts"
import { count, dollars, type Tone } from "../../domain/story/words.ts"
import type { Board } from "../model.ts"
import { IssueId, Sign, When } from "./parts.tsx"
import { linkTo, type Place } from "./place.ts"

const FIRST_CARDS = 12
const MORE_CARDS = 48

const WHEN_EMPTY: Record<Lane, string> = {
  needs_you: "Nothing waits for you",
  ready: "Nothing to merge",
  failed: "No failures",
  working: "Nothing under way",
  closed: "Nothing closed",
}

interface Tile {
  readonly name: string
  readonly tone: Tone
  readonly value: string
  readonly note: string
  readonly place: Partial<Place>
}

const tilesOf = ({ cards, builtAt }: Board): ReadonlyArray<Tile> => {
  const inLane = (lane: Lane): ReadonlyArray<Card> => cards.filter((card) => card.lane === lane)
  const recent = (some: ReadonlyArray<Card>): number =>
    some.filter((card) => Date.parse(builtAt) - Date.parse(card.updatedAt) <= DAY_MS).length
  const open = (lane: Lane): Tile => {
    const waiting = inLane(lane)
    return {
      name: LANE_TITLES[lane],
      tone: waiting.length === 0 ? "quiet" : LANE_TONES[lane],
      value: count(waiting.length),
      note: waiting.length === 0 ? WHEN_EMPTY[lane] : `${count(recent(waiting))} new in the last 24 hours`,
      place: { lane },
    }
  }
  const failed = inLane("failed")
  const spent = totalUsd(cards.map((card) => card.usd))
  const unpriced = cards.filter((card) => card.usd === null && card.ms.agent !== undefined).length
  return [
    open("needs_you"),
    open("ready"),
    {
      name: "Failed, last 24 hours",
      tone: recent(failed) === 0 ? "quiet" : "bad",
      value: count(recent(failed)),
      note: `${count(failed.length)} in all`,
      place: { lane: "failed", days: "1" },
    },
    {
      name: "Spent, last 24 hours",
      tone: "quiet",
      value: spent === null ? "–" : dollars(totalUsd(cards.map((card) => card.recentUsd)) ?? 0),
      note:
        spent === null
          ? "No price was reported"
          : `${dollars(spent)} in all${unpriced === 0 ? "" : `; ${count(unpriced)} unpriced`}`,
      place: { view: "insights" },
    },
  ]
}

/** The night in four numbers, whatever the filters say. */
export const Summary = ({ board }: { board: Board }): VNode => (
  <ul class="tiles" aria-label="Summary">
    {useMemo(() => tilesOf(board), [board]).map(({ name, tone, value, note, place }) => (
      <li>
        <a class={`tile ${tone}`} href={linkTo(place)}>
          <span class="name">{name}</span>
          <strong>{value}</strong>
          <span class="note">{note}</span>
        </a>
      </li>
    ))}
  </ul>
)

const CardView = ({ card, place }: { card: Card; place: Place }): VNode => (
  <li class="card">
    <p class="meta">
      <IssueId id={card.issue} />
      <When at={card.updatedAt} />
    </p>
    <h3>
      <a id={`card-${card.bead}`} href={linkTo({ ...place, route: card.bead })} dir="auto">
        {card.title || card.issue}
      </a>
    </h3>
    <p class="why">
      <strong>{card.label}</strong> {card.lane !== "closed" && <bdi>{card.why}</bdi>}
    </p>
    {card.lane !== "closed" && card.evidence.length > 0 && (
      <ul class="evidence">
        {card.evidence.map(([name, tone, word]) => (
          <li title={`${name}: ${word}`}>
            <Sign tone={tone} />
            {name}
            <span class="unseen">: {word}</span>
          </li>
        ))}
      </ul>
    )}
    <p class="meta foot">
      <bdi>{[card.agent, card.domain].filter(Boolean).join(" · ")}</bdi>
      {card.usd !== null && <span>{dollars(card.usd)}</span>}
    </p>
  </li>
)

const LaneView = ({ lane, cards, place }: { lane: Lane; cards: ReadonlyArray<Card>; place: Place }): VNode => {
  const [shown, setShown] = useState(FIRST_CARDS)
  return (
    <section class={`lane ${LANE_TONES[lane]}`} aria-labelledby={`lane-${lane}`}>
      <h2 id={`lane-${lane}`}>
        <Sign tone={LANE_TONES[lane]} />
        {LANE_TITLES[lane]} <span class="count">{count(cards.length)}</span>
      </h2>
      {cards.length === 0 ? (
        <p class="none">{WHEN_EMPTY[lane]}</p>
      ) : (
        <ul class="cards">
          {cards.slice(0, shown).map((card) => (
            <CardView key={card.bead} card={card} place={place} />
          ))}
        </ul>
      )}
      {cards.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown + MORE_CARDS)}>
          Show more ({count(cards.length - shown)} left)
        </button>
      )}
    </section>
  )
}

export const Lanes = ({ cards, place }: { cards: ReadonlyArray<Card>; place: Place }): VNode => (
  <div class="lanes">
    {LANES.filter((lane) => place.lane === "" || place.lane === lane).map((lane) => (
      <LaneView key={lane} lane={lane} cards={cards.filter((card) => card.lane === lane)} place={place} />
    ))}
  </div>
)
