import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { type Conversation, decisionsIn, mayInstruct, retryIn } from "../../domain/github/conversation.ts"
import { Comment, type GitHubIssue, type Pull, PullReview } from "../../domain/github/resources.ts"
import type { Decision } from "../../domain/route/events.ts"
import type { Route } from "../../domain/route/route.ts"
import { isTerminal } from "../../domain/route/states.ts"
import { commandIn, endingId, isRecorded } from "../../domain/tracker/commands.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Journal } from "../../services/journal.ts"
import type { Project } from "../../services/project.ts"
import type { Instruction } from "../../services/tracker.ts"
import { failedRoutes, instructionsFor } from "../instructions.ts"
import { failedChecks } from "./checks.ts"
import { type Refusal, unlessGone } from "./failure.ts"
import { pullOf } from "./pulls.ts"
import { isNumber, Session, shelfOf } from "./session.ts"

type Decisions = Effect.Effect<ReadonlyArray<Decision>, Refusal, Session | Project>

const saidAbout = (route: Route, pull: Pull | null): Decisions =>
  Effect.gen(function* () {
    const { api, comments, writersAmong } = yield* Session
    const { issue } = route.opened
    // Reviews come first: one submitted between the two reads would otherwise be heard without its line comments.
    const reviews = pull && (yield* unlessGone(api.all(shelfOf(issue), `/pulls/${pull.number}/reviews`, PullReview)))
    const onLines =
      pull !== null && (reviews?.length !== 0 || pull.review_comments !== 0)
        ? yield* unlessGone(api.all(shelfOf(issue), `/pulls/${pull.number}/comments`, Comment))
        : null
    const conversation: Conversation = {
      reviews: reviews ?? [],
      onLines: onLines ?? [],
      onPull: pull === null ? [] : yield* comments(issue, pull.number),
      onIssue: yield* comments(issue),
    }
    const plain = [...conversation.onIssue, ...conversation.onPull]
    const speakers = [
      ...(plain.some((each) => mayInstruct(route, each)) ? plain : []),
      ...conversation.reviews,
      ...conversation.onLines,
    ]
    return decisionsIn(route, conversation, yield* writersAmong(speakers.map(({ user }) => user)))
  })

/** What it means for a route that its pull request or its issue is no longer open. */
const ending = (route: Route, issue: GitHubIssue | null, pull: Pull | null, isLabelled: boolean): Decision | null => {
  const decision = (kind: Decision["kind"], by: string, text: string): Decision => ({
    id: endingId(kind, route),
    kind,
    by: by || "GitHub",
    text,
  })
  if (pull !== null && pull.merged_at !== "") return decision("merged", pull.merged_by.login, "")
  if (pull?.state === "closed") return decision("reject", "", "the pull request was closed without a merge")
  // An open pull request is for its reviewers to end: an issue's author may be anyone, and may close it.
  if (pull !== null) return null
  if (issue === null) return decision("cancel", "", "the issue is gone")
  if (issue.state === "closed") {
    const answered = route.state === "accepted" && route.classified.deliverable === "report"
    return decision(answered ? "approve" : "cancel", issue.closed_by.login, "the issue was closed")
  }
  return isLabelled || route.state === "accepted" ? null : decision("cancel", "", "the label was taken off")
}

const decisionsFor = (route: Route, listed: GitHubIssue | undefined): Decisions =>
  Effect.gen(function* () {
    const session = yield* Session
    const issue = listed ?? (yield* session.issue(route.opened.issue))
    const pull = yield* pullOf(route)
    const end = ending(route, issue, pull, issue !== null && session.isLabelled(issue))
    // An approval scores the agent, so it is not for a stranger to give by closing their own issue.
    const closer = end?.kind === "approve" && issue?.closed_by.login ? [issue.closed_by] : []
    if (end !== null && (yield* session.writersAmong(closer)).size === closer.length)
      return isRecorded(route, end.id) ? [] : [end]
    const said = yield* saidAbout(route, pull)
    const failed = pull === null ? null : yield* failedChecks(route, pull.head.sha)
    return failed === null ? said : [...said, failed]
  })

/** The last `/retry` since a route failed. */
const retryOf = (route: Route): Decisions =>
  Effect.gen(function* () {
    const { comments, writersAmong } = yield* Session
    const asked = (yield* comments(route.opened.issue)).filter(({ body }) => commandIn(body)?.verb === "retry")
    if (asked.length === 0) return []
    // Closing the pull request ended it, however long it took a cycle to see that.
    const closedAt = isRecorded(route, endingId("reject", route)) ? (yield* pullOf(route))?.closed_at : undefined
    return retryIn(route, asked, yield* writersAmong(asked.map(({ user }) => user)), closedAt || undefined)
  })

export const instructions = (
  routes: ReadonlyArray<Route>,
): Effect.Effect<ReadonlyArray<Instruction>, Refusal | Unavailable, Session | Project | Journal> =>
  Effect.gen(function* () {
    const labelled = yield* (yield* Session).labelled
    const [ended, open] = Arr.partition(
      routes.filter(({ opened }) => isNumber(opened.issue)),
      ({ state }) => !isTerminal(state),
    )
    // Our own comment is the first, so a `/retry` makes two.
    const failed = yield* failedRoutes(routes, (id) => labelled.has(id) && (labelled.get(id)?.comments ?? 2) > 1)
    return [
      ...(yield* instructionsFor(open, (route) => decisionsFor(route, labelled.get(route.opened.issue)))),
      ...(yield* instructionsFor([...ended.filter(({ state }) => state === "failed"), ...failed], retryOf)),
    ]
  })
