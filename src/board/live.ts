import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { runFile } from "../domain/dispatch.ts"
import type { Round, Route } from "../domain/route/route.ts"
import { cardOf } from "../domain/story/card.ts"
import { newestFirst, supersededIn } from "../domain/story/order.ts"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { type Documents, Journal } from "../services/journal.ts"
import type { LocalStore } from "../services/local-store.ts"
import { Project } from "../services/project.ts"
import { Repository } from "../services/repository.ts"
import { documentOf } from "./document.ts"
import { localText, shownPart } from "./local.ts"
import { type Board, LOCAL_PARTS, type LocalPart } from "./model.ts"
import { boardOf } from "./read.ts"
import { type Reply, notice } from "./server.ts"

// With no new event, the last 24 hours still move on, and an exam may have been marked.
const REBUILD_MS = 30_000

export type LiveServices = Journal | Documents | Project | LocalStore | Repository
type Reading<A> = Effect.Effect<A, BadInput | Unavailable, LiveServices>

const diffOf = ({ dispatch, artifact }: Round): Reading<string | null> =>
  Effect.gen(function* () {
    const repository = yield* Repository
    const commit = artifact?.commit ? yield* repository.resolve(artifact.commit) : null
    const base = yield* repository.resolve(dispatch.base)
    if (commit === null || base === null) return null
    const files = yield* repository.changes(base, commit)
    const diff = files.map(({ path, patch }) => patch || `Binary file ${path}\n`).join("")
    return shownPart(diff, "head", (yield* Project).redact)
  })

const localPart = (part: LocalPart, round: Round): Reading<string | null> => {
  if (part === "diff") return diffOf(round)
  if (part === "log") return localText(runFile(round.dispatch.id, "agent.log"), "tail")
  return round.artifact?.report_ref ? localText(round.artifact.report_ref, "head") : Effect.succeed(null)
}

const json = (value: unknown): Reply => ({ status: 200, type: "application/json", body: JSON.stringify(value) })

/** Answers the live page's requests. Between them it keeps the routes, and reads again only those that can change. */
export const liveBoard = (): ((url: URL) => Reading<Reply>) => {
  const routes = new Map<string, Route>()
  let settled = new Set<string>()
  let latest: Board | undefined

  const current: Reading<Board> = Effect.gen(function* () {
    const journal = yield* Journal
    const index = newestFirst(yield* journal.index)
    const read = yield* journal.read(index.flatMap(({ bead }) => (settled.has(bead) ? [] : [bead])))
    const grown = read.filter(({ opened, events }) => routes.get(opened.bead)?.events.length !== events.length)
    for (const route of grown) routes.set(route.opened.bead, route)
    settled = new Set(index.flatMap((summary) => (summary.settled ? [summary.bead] : [])))
    const now = yield* Clock.currentTimeMillis
    if (latest !== undefined && grown.length === 0 && now - Date.parse(latest.builtAt) < REBUILD_MS) return latest
    const all = index.flatMap(({ bead }) => routes.get(bead) ?? [])
    const isSuperseded = supersededIn(index)
    const cards = all.map((route) => cardOf(route, isSuperseded(route), now))
    latest = yield* boardOf({ index, cards, slug: all[0]?.opened.repository, now, live: true })
    return latest
  }).pipe(Effect.unsafeMakeSemaphore(1).withPermits(1))

  return ({ pathname, searchParams }) =>
    Effect.gen(function* () {
      const board = yield* current
      if (pathname === "/") return { status: 200, type: "text/html", body: documentOf(board, []) }
      if (pathname === "/board") return searchParams.get("since") === board.builtAt ? notice(204, "") : json(board)
      const route = routes.get(searchParams.get("bead") ?? "")
      if (pathname === "/journal" && route !== undefined) return json(route.events)
      const part = LOCAL_PARTS.find((name) => pathname === `/${name}`)
      const round = route?.rounds.find(({ dispatch }) => dispatch.id === searchParams.get("work"))
      if (part === undefined || round === undefined) return notice(404, "There is no such page.")
      const text = yield* localPart(part, round)
      return text === null
        ? notice(404, `This machine has no ${part} for the round.`)
        : { status: 200, type: "text/plain", body: text }
    })
}
