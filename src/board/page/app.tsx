import type { VNode } from "preact"
import { useEffect, useLayoutEffect, useRef } from "preact/hooks"
import type { Board } from "../model.ts"
import { Filters, useMatches } from "./filters.tsx"
import { Insights } from "./insights.tsx"
import { Lanes, Summary } from "./lanes.tsx"
import { Blank, Command, localTime } from "./parts.tsx"
import { linkTo, type Place, usePlace } from "./place.ts"
import { RoutePage } from "./route.tsx"
import { useBoard, useNow } from "./source.ts"

const MINUTE_MS = 60_000

const Header = ({ board, place, offline }: { board: Board; place: Place; offline: boolean }): VNode => {
  const tab = (view: string, name: string): VNode => (
    <a href={linkTo({ ...place, view, route: "" })} aria-current={place.view === view && place.route === "" && "page"}>
      {name}
    </a>
  )
  return (
    <header class="top">
      <a class="brand" href="#">
        <img src={document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href} alt="" width="24" height="24" />
        School <bdi>{board.repository}</bdi>
      </a>
      <nav aria-label="Views">
        {tab("", "Board")}
        {tab("insights", "Insights")}
      </nav>
      <p class={`freshness ${board.live ? (offline ? "live bad" : "live good") : ""}`} role="status">
        {board.live && !offline ? "Live" : `${offline ? "Not connected. " : ""}As of ${localTime(board.builtAt)}`}
      </p>
    </header>
  )
}

const FirstSteps = (): VNode => (
  <Blank title="No routes yet">
    <p>Each issue that an agent takes shows up here, with the evidence for it and what to do next.</p>
    <p>
      Write an issue in <code>.school/issues/</code> or label one in your tracker, then start a cycle:
    </p>
    <Command text="school run" />
  </Blank>
)

/** `/` goes to the search, and Escape from a route back to its card. */
const useKeyboard = (place: Place): void => {
  useLayoutEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key === "Escape" && place.route !== "") location.hash = linkTo({ ...place, route: "" })
      if (event.key !== "/" || place.route !== "" || event.target instanceof HTMLInputElement) return
      event.preventDefault()
      document.getElementById("search")?.focus()
    }
    addEventListener("keydown", onKey)
    return () => removeEventListener("keydown", onKey)
  }, [place])
  const left = useRef("")
  useLayoutEffect(() => {
    if (place.route === "") document.getElementById(`card-${left.current}`)?.focus()
    left.current = place.route
  }, [place.route])
}

export const App = (): VNode => {
  const { board, offline } = useBoard()
  const [place, refine] = usePlace()
  const matches = useMatches(board, place)
  const card = board.cards.find(({ bead }) => bead === place.route)
  const isInsights = place.view === "insights"
  useNow(MINUTE_MS)
  useKeyboard(place)
  useEffect(() => {
    document.title = [card?.title, board.repository, "School"].filter(Boolean).join(" · ")
  }, [card, board])
  return (
    <>
      <Header board={board} place={place} offline={offline} />
      <main>
        {card && <RoutePage key={card.bead} board={board} card={card} place={place} />}
        {/* Hidden, not removed, so that the lanes are as the reader left them. */}
        <div hidden={card !== undefined}>
          <h1 class="unseen">{isInsights ? "Insights" : "Board"}</h1>
          {place.route !== "" && card === undefined && (
            <p class="notice" role="alert">
              This board has no route <bdi>{place.route}</bdi>. It may be newer than the board.
            </p>
          )}
          {board.cards.length > 0 && !isInsights && <Summary board={board} />}
          {board.cards.length > 0 && <Filters board={board} place={place} matches={matches.length} refine={refine} />}
          {isInsights ? (
            <Insights board={board} cards={matches} />
          ) : board.cards.length === 0 ? (
            <FirstSteps />
          ) : matches.length === 0 ? (
            <Blank title="No route matches">
              <p>Try fewer words, or clear the filters.</p>
            </Blank>
          ) : (
            <Lanes cards={matches} place={place} />
          )}
        </div>
      </main>
    </>
  )
}
