import * as Effect from "effect/Effect"
import type { Unavailable } from "../services/errors.ts"
import { Git } from "../services/git.ts"
import type { Env } from "../services/project.ts"

/** A git config by key, such as `user.name`. Of several values, the last. */
export type Settings = ReadonlyMap<string, string>

/** From `git config --list -z`. */
export const parseSettings = (listed: string): Settings =>
  new Map([...listed.matchAll(/([^\0\n]+)(?:\n([^\0]*))?\0/g)].map(([, key = "", value = "true"]) => [key, value]))

export const readSettings: Effect.Effect<Settings, Unavailable, Git> = Effect.flatMap(Git, (git) =>
  Effect.map(git.run(["config", "--list", "-z"]), parseSettings),
)

export interface Identity {
  readonly name: string
  readonly email: string
  /** Makes git commit as this author. */
  readonly env: Env
}

/** The user's git identity, or ours where they have none. */
export const identityOf = (settings: Settings, env: Env): Identity => {
  const of = (role: "author" | "committer", field: "name" | "email"): string =>
    env[`GIT_${role}_${field}`.toUpperCase()] ||
    settings.get(`${role}.${field}`) ||
    settings.get(`user.${field}`) ||
    (field === "name" ? "school" : env["EMAIL"] || "school@localhost")
  const [name, email] = [of("author", "name"), of("author", "email")]
  return {
    name,
    email,
    env: {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: of("committer", "name"),
      GIT_COMMITTER_EMAIL: of("committer", "email"),
    },
  }
}
