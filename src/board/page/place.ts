import { useEffect, useState } from "preact/hooks"

const KEYS = ["view", "route", "q", "lane", "agent", "domain", "days"] as const

/** All that the reader chose. It lives in the address's fragment, so every view is a link that can be shared. */
export type Place = Readonly<Record<(typeof KEYS)[number], string>>

export const NO_FILTERS = { q: "", lane: "", agent: "", domain: "", days: "" } as const

const currentPlace = (): Place => {
  const params = new URLSearchParams(location.hash.slice(1))
  return Object.fromEntries(KEYS.map((key) => [key, params.get(key) ?? ""])) as Place
}

export const linkTo = (place: Partial<Place>): string =>
  `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== "")).toString()}`

/** `refine` changes the filters without adding to the browser's history; links do the rest. */
export const usePlace = (): readonly [Place, refine: (change: Partial<Place>) => void] => {
  const [place, setPlace] = useState(currentPlace)
  useEffect(() => {
    const follow = (): void => setPlace(currentPlace())
    addEventListener("hashchange", follow)
    follow()
    return () => removeEventListener("hashchange", follow)
  }, [])
  const refine = (change: Partial<Place>): void => {
    const next = { ...currentPlace(), ...change }
    setPlace(next)
    history.replaceState(null, "", linkTo(next))
  }
  return [place, refine]
}
