import * as Effect from "effect/Effect"
import * as S from "effect/Schema"
import type { Git } from "../../services/git.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { type Api, makeApi, REPOSITORY } from "./api.ts"
import type { Cache } from "./cache.ts"
import { connection } from "./connection.ts"
import { asOutage, ifOffered, nullOn, type Refusal } from "./failure.ts"

export interface GitHubCheck {
  readonly name: string
  /** With `warn` the cycle runs, and misses something. */
  readonly status: "ok" | "warn" | "fail"
  readonly detail: string
  readonly fix: string | null
}

const NO_CACHE: Cache = { get: () => Effect.succeed(undefined), put: () => Effect.void, clear: () => Effect.void }

const WRITES = { Contents: "/git/refs", Issues: "/issues", "Pull requests": "/pulls" }

const Repository = S.Struct({
  default_branch: S.String,
  permissions: S.optional(S.Struct({ push: S.Boolean, pull: S.Boolean })),
})

/** GitHub lists no token's permissions. It checks them before the body, so an empty write tells, and makes nothing. */
const mayWrite = (api: Api, path: string): Effect.Effect<boolean, Refusal> =>
  api.send("POST", path, {}, S.Unknown).pipe(
    nullOn(400, 409, 422),
    Effect.as(true),
    nullOn(403, 404, 410),
    Effect.map((allowed) => allowed === true),
  )

const checkOf = (name: string, allowed: boolean, otherwise: Omit<GitHubCheck, "name">): GitHubCheck =>
  allowed ? { name, status: "ok", detail: "allowed", fix: null } : { name, ...otherwise }

/** Whether the token can do all that a cycle does. It changes nothing, and never fails: trouble is a failed check. */
export const checkGitHub: Effect.Effect<ReadonlyArray<GitHubCheck>, never, Git | Process | Project> = Effect.gen(
  function* () {
    const found = yield* connection
    const api = makeApi(found, NO_CACHE, (yield* Project).redact)
    const { default_branch, permissions } = yield* api.one(REPOSITORY, "", Repository)
    // Anyone may open an issue in a public repository. For an App, all of these flags are false.
    const onlyReads = permissions !== undefined && permissions.pull && !permissions.push
    const writes = yield* Effect.forEach(Object.entries(WRITES), ([permission, path]) =>
      Effect.map(mayWrite(api, path), (allowed) =>
        checkOf(`GitHub ${permission.toLowerCase()}`, allowed && !onlyReads, {
          status: "fail",
          detail: `The token may not write ${permission.toLowerCase()} in ${found.repository}.`,
          fix: `Give it "${permission}: Read and write", on an account with write access.`,
        }),
      ),
    )
    const path = `/commits/${encodeURIComponent(default_branch)}/check-runs?per_page=1`
    const checks = yield* ifOffered(api.one(REPOSITORY, path, S.Unknown))
    return [
      ...writes,
      checkOf("GitHub checks", checks !== null, {
        status: "warn",
        detail: "The token may not read checks, so a failed one will start no repair.",
        fix: 'Use a classic token with the scope `repo`, or an App with "Checks: Read".',
      }),
    ]
  },
).pipe(
  asOutage,
  Effect.catchAll(({ problem, fix }) =>
    Effect.succeed([{ name: "GitHub", status: "fail" as const, detail: problem, fix }]),
  ),
)
