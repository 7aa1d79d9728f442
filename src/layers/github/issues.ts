import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as S from "effect/Schema"
import { discussionIn } from "../../domain/github/conversation.ts"
import { EditHistory, type GitHubIssue, IssueEvent } from "../../domain/github/resources.ts"
import { asShown, bodyAt, labelling, REVISIONS_KEPT, titleAt } from "../../domain/github/strangers.ts"
import type { Issue, RefusedIssue } from "../../domain/issue.ts"
import { isTerminal } from "../../domain/route/states.ts"
import { scrub } from "../../domain/state/scrub.ts"
import { notBefore } from "../../domain/tracker/commands.ts"
import { discussed, fieldsIn } from "../../domain/tracker/fields.ts"
import { isStatusLabel } from "../../domain/tracker/status.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import { Journal } from "../../services/journal.ts"
import { Project } from "../../services/project.ts"
import type { Listing } from "../../services/tracker.ts"
import { ifOffered, type Refusal } from "./failure.ts"
import { Session, shelfOf } from "./session.ts"

const HISTORY = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) { body lastEditedAt userContentEdits(first: ${REVISIONS_KEPT}) { nodes { editedAt diff } } }
  }
}`
const History = S.Struct({ repository: S.Struct({ issue: EditHistory }) })
const Pinned = S.Struct({ body: S.NullOr(S.String) })

const issueOf = ({ number, title, body, labels, html_url }: GitHubIssue, clean: (text: string) => string): Issue => {
  const text = clean(body).replace(/\r\n?/g, "\n")
  // The page shows a link to one of the repository's issues as its number.
  const home = html_url.replace(/issues\/\d+$/, "")
  const numbered = text.replace(/(https?:\/\/(?:[\w.:-]+\/){3})(?:issues|pull)\/(\d+)[\w#-]*/g, (link, start, id) =>
    start === home ? `#${id}` : link,
  )
  return {
    id: String(number),
    title: clean(title),
    body: text,
    labels: labels.map(({ name }) => name.toLowerCase()).filter((label) => !isStatusLabel(label)),
    url: html_url,
    ...fieldsIn(numbered),
  }
}

/** The text when the label went on. GraphQL has no ETags, so the answer is kept: the past does not change. */
const bodyWhenLabelled = (issue: GitHubIssue, moment: IssueEvent): Effect.Effect<string | null, Refusal, Session> =>
  Effect.gen(function* () {
    const { api, cache } = yield* Session
    const [shelf, key] = [shelfOf(String(issue.number)), `labelled ${moment.id}`]
    const pinned = yield* cache.get(shelf, key)
    if (S.is(Pinned)(pinned)) return pinned.body
    const history = yield* ifOffered(api.graphql(HISTORY, { number: issue.number }, History))
    const untouched = notBefore(moment.created_at, issue.updated_at) ? issue.body : null
    const body = history === null ? untouched : bodyAt(moment.created_at, history.repository.issue)
    if (body !== null || history !== null) yield* cache.put(shelf, key, { body })
    return body
  })

/** A stranger's issue is what a maintainer saw and labelled, and no more. */
const vouchedFor = (
  issue: GitHubIssue,
): Effect.Effect<Either.Either<Issue, RefusedIssue>, Refusal, Session | Project> =>
  Effect.gen(function* () {
    const { api, writersAmong, withoutToken } = yield* Session
    const { label } = (yield* Project).config.github
    const id = String(issue.number)
    const refuse = (why: string): Either.Either<never, RefusedIssue> =>
      Either.left({ id, reason: `${why}. To vouch for its text, take the label ${label} off and put it on again` })
    const events = yield* ifOffered(api.all(shelfOf(id), `/issues/${id}/events`, IssueEvent))
    if (events === null)
      return Either.left({ id, reason: "its author has no write access, and the server does not say who labelled it" })
    const writers = yield* writersAmong(events.filter(({ event }) => event === "labeled").map(({ actor }) => actor))
    const byWriter = (name: string): boolean => writers.has(labelling(events, name)?.actor.login ?? "")
    const moment = labelling(events, label)
    if (moment === undefined || !byWriter(label))
      return refuse("neither its author nor whoever labelled it has write access")
    const body = yield* bodyWhenLabelled(issue, moment)
    if (body === null) return refuse("it changed after it was labelled, and its history does not show the earlier text")
    // An issue form lets anyone set labels, and some labels loosen the gate. `bug` only tightens it.
    const labels = issue.labels.filter(({ name }) => name.toLowerCase() === "bug" || byWriter(name))
    return Either.right(
      issueOf({ ...issue, labels, title: titleAt(moment, events, issue.title), body: asShown(body) }, withoutToken),
    )
  })

export const ready = (
  wanted: (id: string) => boolean,
): Effect.Effect<Listing, Refusal | BadInput | Unavailable, Session | Project | Journal> =>
  Effect.gen(function* () {
    const session = yield* Session
    const labelled = yield* session.labelled
    // A pull request is still repaired after the label has come off its issue.
    const begun = (yield* (yield* Journal).index).filter(
      ({ issue, state }) => !isTerminal(state) && !labelled.has(issue) && wanted(issue),
    )
    const unlabelled = yield* Effect.forEach(begun, ({ issue }) => session.issue(issue))
    const candidates = [...unlabelled, ...labelled.values()].flatMap((issue) =>
      issue?.state === "open" && wanted(String(issue.number)) ? [issue] : [],
    )
    const writers = yield* session.writersAmong(candidates.map(({ user }) => user))
    const [refused, issues] = Arr.separate(
      yield* Effect.forEach(candidates, (issue) =>
        writers.has(issue.user.login)
          ? Effect.succeed(Either.right(issueOf(issue, session.withoutToken)))
          : vouchedFor(issue),
      ),
    )
    return { issues, refused }
  })

export const withDiscussion = (issue: Issue): Effect.Effect<Issue, Refusal, Session> =>
  Effect.gen(function* () {
    const session = yield* Session
    const comments = yield* session.comments(issue.id)
    const writers = yield* session.writersAmong(comments.map(({ user }) => user))
    return discussed(issue, scrub(discussionIn(comments, writers), session.withoutToken))
  })

export const isDone = (id: string): Effect.Effect<boolean, Refusal, Session> =>
  Effect.gen(function* () {
    const issue = yield* (yield* Session).issue(id)
    if (issue?.pull_request !== undefined) return issue.pull_request.merged_at !== ""
    return issue?.state === "closed" && issue.state_reason !== "not_planned" && issue.state_reason !== "duplicate"
  })
