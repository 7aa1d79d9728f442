import { jsonIn } from "../json.ts"
import type { Route } from "../route/route.ts"
import { lessonsIn, type RouteSummary } from "../route/summary.ts"
import { type Card, cardOf, DAY_MS } from "../story/card.ts"

/** All that the board needs of a route until its page is opened. */
export interface Digest extends Pick<RouteSummary, "bead" | "generation" | "updatedAt" | "lessons"> {
  readonly repository: string | null
  readonly card: Card
}

/** Raised whenever a journal would give other digests, so that stored ones are passed over. */
const DIGEST_VERSION = 1

/** Of one issue's routes, oldest first. */
export const digestsOf = (routes: ReadonlyArray<Route>, now: number): ReadonlyArray<Digest> =>
  routes.map((route) => {
    const card = cardOf(route, route !== routes.at(-1), now)
    const { bead, generation, repository } = route.opened
    return { bead, generation, repository, updatedAt: card.updatedAt, lessons: lessonsIn(route), card }
  })

interface Stored {
  readonly version: number
  readonly journal: string
  /** Tells whether the journal is still the one that these came from. */
  readonly checksum: string
  readonly digests: ReadonlyArray<Digest>
}

/** The line that stores an issue's digests as they will be once its last day has passed. */
export const digestLine = (journal: string, checksum: string, routes: ReadonlyArray<Route>): string =>
  `${JSON.stringify({ version: DIGEST_VERSION, journal, checksum, digests: digestsOf(routes, Infinity) } satisfies Stored)}\n`

/** Looks up a journal's digests among these lines. Undefined if none is what folding it would give at this time. */
export const storedDigests = (
  texts: ReadonlyArray<string>,
  now: number,
): ((journal: string, checksum: string) => ReadonlyArray<Digest> | undefined) => {
  const latest = new Map<string, Stored>()
  for (const line of texts.flatMap((text) => text.split("\n").slice(0, -1))) {
    const stored = jsonIn(line) as Stored | null | undefined
    if (stored?.version === DIGEST_VERSION && Array.isArray(stored.digests)) latest.set(stored.journal, stored)
  }
  const isOld = ({ updatedAt }: Digest): boolean => now - Date.parse(updatedAt) >= DAY_MS
  return (journal, checksum) => {
    const stored = latest.get(journal)
    return stored?.checksum === checksum && stored.digests.every(isOld) ? stored.digests : undefined
  }
}
