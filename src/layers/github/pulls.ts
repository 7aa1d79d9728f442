import * as Effect from "effect/Effect"
import * as S from "effect/Schema"
import { publishedRound, pullBody, pullFrame, pullTitle, routeMark } from "../../domain/github/pages.ts"
import { Pull } from "../../domain/github/resources.ts"
import { eventsOf, type Route } from "../../domain/route/route.ts"
import { decodeLossy } from "../../domain/text.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"
import { ifOffered, type Refusal, unlessGone } from "./failure.ts"
import { Session, shelfOf } from "./session.ts"

const TEMPLATES = [".github/", "", "docs/"].flatMap((folder) =>
  ["pull_request_template", "PULL_REQUEST_TEMPLATE"].flatMap((name) =>
    [".md", ".txt", ""].map((extension) => folder + name + extension),
  ),
)

const isFromFork = ({ head, base }: Pull): boolean =>
  head.repo === null || (head.repo !== undefined && head.repo.full_name !== (base?.repo ?? head.repo).full_name)

/** The route's pull request. One that was opened just before a crash is found by its branch. */
export const pullOf = (route: Route): Effect.Effect<Pull | null, Refusal, Session> =>
  Effect.gen(function* () {
    const { api, mayBeOurs } = yield* Session
    const shelf = shelfOf(route.opened.issue)
    if (route.pullRequest !== null) return yield* unlessGone(api.one(shelf, `/pulls/${route.pullRequest.number}`, Pull))
    if (route.published === null) return null
    const { branch } = route.published
    const found = yield* api.all(shelf, "/pulls", Pull, { state: "all", head: `${api.owner}:${branch}` })
    // In a public repository anyone may open one from our branch, and would then own its text and its closing.
    const pulls = yield* Effect.filter(
      found.filter((pull) => pull.head.ref === branch && !isFromFork(pull)),
      ({ user }) => mayBeOurs(user),
    )
    return (
      pulls.find(({ state }) => state === "open") ?? pulls.find(({ body }) => body.includes(routeMark(route))) ?? null
    )
  })

const templateAt = (base: string): Effect.Effect<string, Unavailable, Git> =>
  Effect.gen(function* () {
    const git = yield* Git
    const found = yield* Effect.forEach(TEMPLATES, (path) => git.object(`${base}:${path}`), {
      concurrency: "unbounded",
    })
    return decodeLossy(found.find((object) => object?.type === "blob")?.content ?? new Uint8Array())
  })

const isDraft = (route: Route): boolean => route.published?.draft === true || route.state === "failed"

const open = (
  route: Route,
  report: string | null,
): Effect.Effect<Pull | null, Refusal | Unavailable, Session | Git | Project> =>
  Effect.gen(function* () {
    const { published } = route
    const dispatch = publishedRound(route)?.dispatch
    if (published === null || dispatch === undefined || route.state === "failed" || route.state === "closed")
      return null
    const { redact } = yield* Project
    const commit = yield* (yield* Git).object(published.commit)
    const subject = /\n\n(.*)/.exec(decodeLossy(commit?.content ?? new Uint8Array()))?.[1] ?? ""
    const pull = {
      title: pullTitle(route, redact(subject)),
      head: published.branch,
      base: dispatch.base_ref,
      body: pullBody(route, report, pullFrame(route, redact(yield* templateAt(dispatch.base)))),
      draft: isDraft(route),
    }
    return yield* (yield* Session).api.send("POST", "/pulls", pull, Pull)
  })

/** REST cannot change whether a pull request is a draft. */
const setDraft = (pull: Pull, draft: boolean): Effect.Effect<void, Refusal, Session> =>
  Effect.gen(function* () {
    const mutation = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview"
    const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`
    const answer = yield* ifOffered((yield* Session).api.graphql(query, { id: pull.node_id }, S.Unknown))
    if (answer === null)
      yield* Effect.logWarning(`GitHub would not change the draft state of #${pull.number}: set it by hand.`)
  })

/** Opens the route's pull request, or brings it up to date. */
export const presentPull = (
  route: Route,
  report: string | null,
): Effect.Effect<Pull | null, Refusal | Unavailable, Session | Git | Project> =>
  Effect.gen(function* () {
    const pull = yield* pullOf(route)
    if (pull === null) return yield* open(route, report)
    if (pull.state !== "open") return pull
    const body = pullBody(route, report, pull.body)
    const lastWord = eventsOf(route, "Decided").at(-1)?.decision.kind
    const givenUp = route.state === "failed" && (lastWord === "reject" || lastWord === "cancel")
    if (givenUp || body !== pull.body) {
      const change = givenUp ? { body, state: "closed" } : { body }
      yield* (yield* Session).api.send("PATCH", `/pulls/${pull.number}`, change, S.Unknown)
    }
    if (!givenUp && route.state !== "closed" && pull.draft !== isDraft(route)) yield* setDraft(pull, isDraft(route))
    return pull
  })
