import * as Effect from "effect/Effect"
import { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"

export interface Connection {
  readonly apiUrl: string
  /** `owner/name`. */
  readonly repository: string
  readonly token: string
}

const missing = (problem: string, fix: string): Unavailable => new Unavailable({ service: "github", problem, fix })

const repositoryOfRemote = Effect.gen(function* () {
  const { remote, env } = yield* Project
  const { stdout } = yield* (yield* Git).exec(["config", "--get", `remote.${remote}.url`])
  const [, host, path] =
    /^(?:\w+:\/\/)?(?:[^@/]+@)?([^/:]+)(?::\d+\/|[:/])([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(String(stdout).trim()) ??
    []
  // Another host's token must not be sent to github.com.
  return env["GITHUB_API_URL"] || /(?:^|\.)github\.com$/i.test(host ?? "") ? path : undefined
})

const loginOfGh = (apiUrl: URL): Effect.Effect<string, never, Process | Project> =>
  Effect.gen(function* () {
    const { root, env } = yield* Project
    const argv = ["gh", "auth", "token", "--hostname", apiUrl.host.replace(/^api\./, "")]
    const { code, stdout } = yield* (yield* Process).run({ argv, cwd: root, env, timeoutMs: 30_000 })
    return code === 0 ? String(stdout) : ""
  }).pipe(Effect.orElseSucceed(() => ""))

/** Which repository, on which server, as whom. */
export const connection: Effect.Effect<Connection, Unavailable, Git | Process | Project> = Effect.gen(function* () {
  const { env, remote } = yield* Project
  const apiUrl = (env["GITHUB_API_URL"] || "https://api.github.com").replace(/\/$/, "")
  if (!/^https?:\/\//.test(apiUrl) || !URL.canParse(apiUrl))
    return yield* missing("GITHUB_API_URL is not a URL.", "Set it like https://github.example.com/api/v3, or unset it.")
  const repository = env["GITHUB_REPOSITORY"] || (yield* repositoryOfRemote)
  if (repository === undefined || !/^[\w.-]+\/[\w.-]+$/.test(repository)) {
    return yield* missing(
      `Neither GITHUB_REPOSITORY nor the remote ${remote} names a GitHub repository.`,
      "Set GITHUB_REPOSITORY=owner/name, and GITHUB_API_URL too for GitHub Enterprise.",
    )
  }
  const token = (env["GITHUB_TOKEN"] || env["GH_TOKEN"] || (yield* loginOfGh(new URL(apiUrl)))).trim()
  if (token === "") return yield* missing("There is no GitHub token.", "Set GITHUB_TOKEN, or run `gh auth login`.")
  return { apiUrl, repository, token }
})
