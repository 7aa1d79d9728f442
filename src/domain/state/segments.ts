import { jsonIn } from "../json.ts"
import type { RouteEvent } from "../route/events.ts"
import { fold } from "../route/fold.ts"
import type { Route } from "../route/route.ts"

/** One append to an issue's journal. It never changes, so two copies of a journal merge as the union of their segments. */
export interface Segment {
  readonly id: string
  /** The segment that its writer saw last. Null for the first. */
  readonly after: string | null
  readonly issue: string
  /** Null where it has no events. */
  readonly bead: string | null
  readonly events: ReadonlyArray<RouteEvent>
  /** Capture refs that have passed the secrets check, and are pushed with it. */
  readonly captures?: ReadonlyArray<string>
}

export interface History {
  readonly head: string | null
  /** By bead, oldest first. */
  readonly routes: ReadonlyMap<string, Route>
}

export const linesOf = (segments: ReadonlyArray<Segment>): string =>
  segments.map((segment) => `${JSON.stringify(segment)}\n`).join("")

const isSegment = (value: unknown): value is Segment => {
  const { id, after, issue, events } = (value ?? {}) as Record<string, unknown>
  return (
    typeof id === "string" &&
    typeof issue === "string" &&
    (after === null || typeof after === "string") &&
    Array.isArray(events)
  )
}

/** The whole segments of a journal file, and how many of its lines are torn. */
export const parseSegments = (text: string): { readonly segments: ReadonlyArray<Segment>; readonly torn: number } => {
  const lines = text.split("\n").filter((line) => line !== "")
  const segments = lines.map(jsonIn).filter(isSegment)
  return { segments, torn: lines.length - segments.length }
}

export const missingFrom = (stored: ReadonlyArray<Segment>, others: ReadonlyArray<Segment>): ReadonlyArray<Segment> => {
  const known = new Set(stored.map(({ id }) => id))
  return others.filter(({ id }) => !known.has(id) && known.add(id))
}

/**
 * Follows the segments from the first. Where two follow the same one, the earlier in the list is the history: the
 * other was written by a runner that lost its lease before it could push, and it stays on record without effect.
 */
const chainOf = (segments: ReadonlyArray<Segment>): ReadonlyArray<Segment> => {
  if (segments.every(({ after }, at) => after === (at === 0 ? null : segments[at - 1]?.id))) return segments
  const following = new Map(segments.toReversed().map((segment) => [segment.after, segment]))
  const chain: Array<Segment> = []
  for (let next = following.get(null); next !== undefined; next = following.get(next.id)) {
    following.delete(next.after)
    chain.push(next)
  }
  return chain
}

export const historyOf = (segments: ReadonlyArray<Segment>): History => {
  const chain = chainOf(segments)
  const journals = new Map<string, Array<RouteEvent>>()
  for (const { bead, events } of chain) {
    if (bead === null) continue
    if (!journals.has(bead)) journals.set(bead, [])
    journals.get(bead)?.push(...events)
  }
  const routes = new Map<string, Route>()
  for (const [bead, events] of journals) {
    const route = fold(events)
    if (route !== undefined) routes.set(bead, route)
  }
  return { head: chain.at(-1)?.id ?? null, routes }
}

export const newestRoute = ({ routes }: History): Route | undefined => [...routes.values()].at(-1)
