import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schedule from "effect/Schedule"
import * as S from "effect/Schema"
import { isStatusComment, statusComment } from "../../domain/github/pages.ts"
import { Label } from "../../domain/github/resources.ts"
import type { Issue } from "../../domain/issue.ts"
import { inline } from "../../domain/markdown.ts"
import { scrub } from "../../domain/state/scrub.ts"
import type { Route } from "../../domain/route/route.ts"
import { isTerminal } from "../../domain/route/states.ts"
import { isStatusLabel, type StatusLabel, statusOf } from "../../domain/tracker/status.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"
import { Refusal, unlessGone } from "./failure.ts"
import { presentPull } from "./pulls.ts"
import { isNumber, Session, shelfOf } from "./session.ts"

/** A write that failed may have taken effect, so the whole step is run again: it looks before it writes. */
const persistently = <A, E, R>(step: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.retry(step, {
    times: 2,
    schedule: Schedule.exponential("1 second"),
    while: (error) => error instanceof Refusal && (error.status >= 500 || error.said.includes("already exists")),
  })

const isDeclined = (error: Refusal | Unavailable): error is Refusal =>
  error instanceof Refusal && error.retryAt === undefined && (error.status === 403 || error.status === 422)

const setStatus = (issue: string, status: StatusLabel): Effect.Effect<void, Refusal, Session> =>
  Effect.gen(function* () {
    const { api } = yield* Session
    // Adding and removing, unlike replacing the list, cannot undo a person's change.
    for (const { name } of yield* api.send("POST", `/issues/${issue}/labels`, { labels: [status] }, S.Array(Label))) {
      if (isStatusLabel(name) && name.toLowerCase() !== status)
        yield* unlessGone(api.send("DELETE", `/issues/${issue}/labels/${name}`, undefined, S.Unknown))
    }
  })

const setComment = (route: Route, where: string | null, report: string | null): Effect.Effect<void, Refusal, Session> =>
  Effect.gen(function* () {
    const { api, comments, mayBeOurs } = yield* Session
    const { issue } = route.opened
    const marked = (yield* comments(issue)).filter(({ body }) => isStatusComment(body))
    // Anyone can type the mark, and could then rewrite the verdicts that we put in their comment.
    const [ours] = yield* Effect.filter(marked, ({ user }) => mayBeOurs(user))
    const body = statusComment(route, where, report, ours?.body ?? "")
    if (ours === undefined) yield* api.send("POST", `/issues/${issue}/comments`, { body }, S.Unknown)
    else if (ours.body !== body) yield* api.send("PATCH", `/issues/comments/${ours.id}`, { body }, S.Unknown)
  })

export const claim = ({ id }: Issue): Effect.Effect<boolean, Refusal, Session> =>
  Effect.gen(function* () {
    const labelled = yield* unlessGone(persistently(setStatus(id, "school-working")))
    return labelled !== null || (yield* (yield* Session).issue(id)) !== null
  })

export const present = (
  unredacted: Route,
  report: string | null,
): Effect.Effect<Route["pullRequest"], Refusal | Unavailable, Session | Git | Project> =>
  Effect.gen(function* () {
    const { api, cache } = yield* Session
    const { redact } = yield* Project
    const route = scrub(unredacted, redact)
    const text = report === null ? null : redact(report)
    const { issue } = route.opened
    if (!isNumber(issue)) return null
    const opened = yield* Effect.either(persistently(presentPull(route, text)))
    // The issue still gets its evidence when GitHub will not take the pull request.
    const where = yield* Either.match(opened, {
      onRight: (pull) => Effect.succeed(pull && `The work is in #${pull.number}.`),
      onLeft: (error) =>
        isDeclined(error)
          ? Effect.succeed(`**GitHub would not take the pull request:** ${inline(error.said)}\n\n`)
          : Effect.fail(error),
    })
    yield* unlessGone(persistently(setComment(route, where, text)))
    yield* unlessGone(persistently(setStatus(issue, statusOf(route).label)))
    // `Closes` works only in the default branch, and a report has no pull request.
    if (route.state === "closed")
      yield* unlessGone(api.send("PATCH", `/issues/${issue}`, { state: "closed" }, S.Unknown))
    if (isTerminal(route.state)) yield* cache.clear(shelfOf(issue))
    const pull = yield* opened
    return pull && { number: pull.number, url: pull.html_url }
  })
