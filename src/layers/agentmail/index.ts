import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as S from "effect/Schema"
import { scrub } from "../../domain/state/scrub.ts"
import type { Decision } from "../../domain/route/events.ts"
import type { Route } from "../../domain/route/route.ts"
import { dayOf, latestByIssue } from "../../domain/route/summary.ts"
import { decisionIn, isRecorded } from "../../domain/tracker/commands.ts"
import { addressOf, digestLetter, questionLetter } from "../../domain/tracker/mail.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import { Documents, Journal } from "../../services/journal.ts"
import { Notifier } from "../../services/notifier.ts"
import { Project } from "../../services/project.ts"
import type { Instruction } from "../../services/tracker.ts"
import { instructionsFor, stateOutage } from "../instructions.ts"
import { type Inbox, type MailConfig, openInbox } from "./inbox.ts"

type Needs = Documents | Journal | Project
type Step<A> = Effect.Effect<A, BadInput | Unavailable, Needs>

const DIGEST_MARK = "mail/digest.json"
const DAY_MS = 86_400_000
const isMark = S.is(S.Struct({ at: S.String }))

const blockedAt = ({ state, hold }: Route): string | undefined => (state === "blocked" ? hold?.at : undefined)

/** It names one question of one route, so a late reply cannot decide the next question. */
const tokenOf = (inbox: Inbox, route: Route, at: string): string => inbox.sign("reply", route.opened.bead, at)

const ask = (mail: MailConfig, route: Route): Step<void> =>
  Effect.gen(function* () {
    const documents = yield* Documents
    const { redact } = yield* Project
    const at = blockedAt(route)
    const path = `mail/asked/${route.opened.bead}.json`
    const mark = yield* documents.get(path)
    if (at === undefined || (isMark(mark) && mark.at === at)) return
    const inbox = yield* openInbox(mail)
    const letter = questionLetter(scrub(route, redact), tokenOf(inbox, route, at))
    yield* inbox.sendOnce(inbox.sign("ask", route.opened.bead, at), letter)
    yield* documents.put(path, { at })
  })

/** The first cycle of each UTC day that has anything to tell sends it: what moved since the last, and what waits. */
const digest = (mail: MailConfig): Step<void> =>
  Effect.gen(function* () {
    const documents = yield* Documents
    const journal = yield* Journal
    const now = yield* Effect.clockWith((clock) => clock.currentTimeMillis)
    const at = new Date(now).toISOString()
    const mark = yield* documents.get(DIGEST_MARK)
    if (isMark(mark) && dayOf(mark.at) >= dayOf(at)) return
    const since = isMark(mark) ? mark.at : new Date(now - DAY_MS).toISOString()
    const news = [...latestByIssue(yield* journal.index).values()].filter(
      ({ updatedAt, state }) => updatedAt > since || state === "blocked",
    )
    if (news.length === 0) return
    const routes = scrub(yield* journal.read(news.map(({ bead }) => bead)), (yield* Project).redact)
    const inbox = yield* openInbox(mail)
    // Several repositories may share an inbox.
    const key = inbox.sign("digest", routes[0]?.opened.repository ?? (yield* Project).root, dayOf(at))
    yield* inbox.sendOnce(key, digestLetter(dayOf(at), routes))
    yield* documents.put(DIGEST_MARK, { at })
  })

const replies = (mail: MailConfig, routes: ReadonlyArray<Route>): Step<ReadonlyArray<Instruction>> =>
  Effect.gen(function* () {
    const [earliest] = routes.flatMap((route) => blockedAt(route) ?? []).sort()
    if (earliest === undefined) return []
    const inbox = yield* openInbox(mail)
    const allowed = new Set((mail.allowed_senders ?? mail.to).map(addressOf))
    const received = (yield* inbox.since(new Date(Date.parse(earliest) - DAY_MS).toISOString())).filter(
      ({ from, labels }) =>
        allowed.has(addressOf(from)) && !labels.some((label) => /^(?:sent|spam|unauthenticated)$/.test(label)),
    )
    return yield* instructionsFor(routes, (route) =>
      Effect.gen(function* () {
        const at = blockedAt(route)
        if (at === undefined) return []
        const token = tokenOf(inbox, route, at)
        const decisions: Array<Decision> = []
        for (const { messageId, from, subject = "" } of received) {
          const id = `mail:${inbox.sign("message", messageId)}`
          if (!subject.includes(token) || isRecorded(route, id)) continue
          // The journal may be public: it gets neither the address nor a quoted token.
          const by = `${addressOf(from).split("@")[0]} (mail)`
          const text = (yield* inbox.textOf(messageId)).replaceAll(token, "")
          const decision = decisionIn(route, { id, by, at, text })
          if (decision !== null) decisions.push(decision)
        }
        return decisions
      }),
    )
  })

/** Mail through AgentMail. Without `mail` in the config it does nothing. */
export const AgentMailLive: Layer.Layer<Notifier, never, Needs> = Layer.effect(
  Notifier,
  Effect.gen(function* () {
    const context = yield* Effect.context<Needs>()
    const { mail } = (yield* Project).config
    if (mail === undefined) return { ask: () => Effect.void, digest: Effect.void, replies: () => Effect.succeed([]) }
    const run = <A>(step: Step<A>): Effect.Effect<A, Unavailable> =>
      step.pipe(Effect.catchTag("BadInput", stateOutage), Effect.provide(context))
    return {
      ask: (route) => run(ask(mail, route)),
      digest: run(digest(mail)),
      replies: (routes) => run(replies(mail, routes)),
    }
  }),
)
