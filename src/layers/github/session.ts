import * as Memo from "effect/Cache"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { Writers } from "../../domain/github/conversation.ts"
import { type Account, Comment, GitHubIssue, Permission } from "../../domain/github/resources.ts"
import { secretValues } from "../../domain/redaction.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Git } from "../../services/git.ts"
import type { Documents } from "../../services/journal.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { once } from "../once.ts"
import { type Api, makeApi, REPOSITORY } from "./api.ts"
import { type Cache, makeCache } from "./cache.ts"
import { connection } from "./connection.ts"
import { ifOffered, type Refusal, unlessGone } from "./failure.ts"

/** An open line to the repository, and the reads that several parts of the adapter share. */
export class Session extends Context.Tag("school-core/GitHubSession")<
  Session,
  {
    readonly api: Api
    readonly cache: Cache
    /** An agent gets an issue as it was typed, but for our own token, should someone have pasted it there. */
    readonly withoutToken: (text: string) => string
    readonly writersAmong: (accounts: ReadonlyArray<Account>) => Effect.Effect<Writers, Refusal>
    /** Whether we could have written it, under this token or an earlier one. Anyone can imitate our marks. */
    readonly mayBeOurs: (author: Account) => Effect.Effect<boolean, Refusal>
    readonly isLabelled: (issue: GitHubIssue) => boolean
    /** The open issues with our label, oldest first, by id. */
    readonly labelled: Effect.Effect<ReadonlyMap<string, GitHubIssue>, Refusal>
    /** Null if there is none, as for an id from another tracker. */
    readonly issue: (id: string) => Effect.Effect<GitHubIssue | null, Refusal>
    /** On an issue or on its pull request, which share one series of numbers. */
    readonly comments: (issue: string, number?: number) => Effect.Effect<ReadonlyArray<Comment>, Refusal>
  }
>() {}

export const shelfOf = (issue: string): string => `issue-${issue}`

export const isNumber = (id: string): boolean => /^[1-9]\d*$/.test(id)

export const openSession: Effect.Effect<Session["Type"], Unavailable, Documents | Git | Process | Project> = Effect.gen(
  function* () {
    const { config, redact } = yield* Project
    const found = yield* connection
    const cache = yield* makeCache(found.token)
    const api = makeApi(found, cache, redact)
    // `author_association` will not do: it hides private members, and calls a reader a collaborator.
    const access = yield* Memo.makeWith({
      capacity: 10_000,
      timeToLive: (exit) => (Exit.isSuccess(exit) ? "1 minute" : 0),
      lookup: (login: string) =>
        api.one(REPOSITORY, `/collaborators/${encodeURIComponent(login)}/permission`, Permission).pipe(
          unlessGone,
          Effect.map((answer) => /^(?:admin|maintain|write|push)$/.test(answer?.permission ?? "")),
        ),
    })
    const secrets = secretValues({ GITHUB_TOKEN: found.token })
    const query = { state: "open", labels: config.github.label, sort: "created", direction: "asc" }
    const me = yield* once(ifOffered(api.me))
    const isWriter = ({ login, type }: Account): Effect.Effect<boolean, Refusal> =>
      login === "" || type === "Bot"
        ? Effect.succeed(false)
        : login.toLowerCase() === api.owner.toLowerCase()
          ? Effect.succeed(true)
          : access.get(login)
    const isLabelled = ({ labels }: GitHubIssue): boolean =>
      labels.some(({ name }) => name.toLowerCase() === config.github.label.toLowerCase())
    return {
      api,
      cache,
      withoutToken: (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, "[redacted]"), text),
      writersAmong: (accounts) =>
        Effect.map(Effect.filter(accounts, isWriter), (writers) => new Set(writers.map(({ login }) => login))),
      mayBeOurs: (author) =>
        Effect.gen(function* () {
          if (author.login === "" || author.type === "Bot" || author.login.endsWith("[bot]")) return true
          return (yield* isWriter(author)) || (yield* me)?.login === author.login
        }),
      isLabelled,
      labelled: Effect.map(
        api.all(REPOSITORY, "/issues", GitHubIssue, query),
        (issues) =>
          new Map(
            issues
              .filter((each) => each.pull_request === undefined && isLabelled(each))
              .map((each) => [String(each.number), each]),
          ),
      ),
      issue: (id) =>
        isNumber(id)
          ? unlessGone(api.one(shelfOf(id), `/issues/${id}`, GitHubIssue)).pipe(
              // A transferred issue answers from its new repository, with a number that means another issue here.
              Effect.map((found) => (String(found?.number) === id ? found : null)),
            )
          : Effect.succeed(null),
      comments: (issue, number) =>
        api.all(shelfOf(issue), `/issues/${number ?? issue}/comments`, Comment).pipe(
          unlessGone,
          Effect.map((comments) => comments ?? []),
        ),
    }
  },
)
