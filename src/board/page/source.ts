import { useEffect, useState } from "preact/hooks"
import type { Card } from "../../domain/story/card.ts"
import type { RouteEvent } from "../../domain/route/events.ts"
import { fold } from "../../domain/route/fold.ts"
import type { Route } from "../../domain/route/route.ts"
import { historyOf, parseSegments, type Segment } from "../../domain/state/segments.ts"
import type { Board, LocalPart } from "../model.ts"

const POLL_MS = 2000

const embedded = (id: string): string => document.getElementById(id)?.textContent ?? ""

const ask = async (path: string, params: Record<string, string>): Promise<Response> => {
  const response = await fetch(`./${path}?${new URLSearchParams(params).toString()}`)
  if (!response.ok) throw new Error(await response.text())
  return response
}

/** The board in the page. The live one follows its server, and `offline` is true while that does not answer. */
export const useBoard = (): { readonly board: Board; readonly offline: boolean } => {
  const [board, setBoard] = useState(() => JSON.parse(embedded("board")) as Board)
  const [offline, setOffline] = useState(false)
  useEffect(() => {
    if (!board.live) return undefined
    const poll = async (): Promise<void> => {
      try {
        const response = document.hidden ? null : await ask("board", { since: board.builtAt })
        setOffline(false)
        if (response?.status === 200) return setBoard((await response.json()) as Board)
      } catch {
        setOffline(true)
      }
      timer = setTimeout(poll, POLL_MS)
    }
    let timer = setTimeout(poll, POLL_MS)
    return () => clearTimeout(timer)
  }, [board])
  return { board, offline }
}

const unpack = (pack: number): Promise<string> => {
  const bytes = Uint8Array.from(atob(embedded(`pack-${pack}`)), (character) => character.charCodeAt(0))
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text()
}

/** A pack holds the journals of many issues. */
const routeIn = (segments: ReadonlyArray<Segment>, bead: string): Route | undefined => {
  const issue = segments.find((segment) => segment.bead === bead)?.issue
  return historyOf(segments.filter((segment) => segment.issue === issue)).routes.get(bead)
}

export const loadRoute = async ({ bead, pack }: Card): Promise<Route> => {
  const route =
    pack === undefined
      ? fold((await (await ask("journal", { bead })).json()) as ReadonlyArray<RouteEvent>)
      : routeIn(parseSegments(await unpack(pack)).segments, bead)
  if (route === undefined) throw new Error("Its journal could not be read.")
  return route
}

export const loadLocalPart = async (part: LocalPart, bead: string, work: string): Promise<string> =>
  (await ask(part, { bead, work })).text()

export interface Loaded<A> {
  readonly value?: A
  readonly problem?: string
}

/** Loads again when `version` changes, and shows the old value meanwhile. */
export const useLoaded = <A>(load: () => Promise<A>, version: unknown): Loaded<A> => {
  const [loaded, setLoaded] = useState<Loaded<A>>({})
  useEffect(() => {
    let wanted = true
    load().then(
      (value) => wanted && setLoaded({ value }),
      (error: Error) => wanted && setLoaded({ problem: error.message }),
    )
    return () => void (wanted = false)
  }, [version])
  return loaded
}

/** The time, renewed at this interval. */
export const useNow = (everyMs: number): number => {
  const [, setTick] = useState(0)
  useEffect(() => {
    const timer = setInterval(() => setTick((tick) => tick + 1), everyMs)
    return () => clearInterval(timer)
  }, [everyMs])
  return Math.floor(Date.now() / everyMs) * everyMs
}
