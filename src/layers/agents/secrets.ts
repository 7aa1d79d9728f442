import { statSync } from "node:fs"
import { join } from "node:path"
import { credentialsIn } from "../../domain/agents/login.ts"
import { PRESET_BY_NAME } from "../../domain/agents/presets.ts"
import { redactor, secretValues } from "../../domain/redaction.ts"
import type { Env, Project } from "../../services/project.ts"
import { readIfPresent } from "../files.ts"
import { claudeAccount } from "./claude-login.ts"
import { usersFolder } from "./program.ts"

/** A variable that the config passes on may hold a setting and no secret. */
const SETTING = /(?:^|_)(?:URL|URI|HOST|ENDPOINT|MODEL|REGION|VERSION|ID|PATH|DIR|FILE|HOME)$/i

const lent = new WeakMap<Env, Set<string>>()

/** A token that was refreshed since, or that came from the Keychain, is in no file. */
export const noteLent = (env: Env, login: string): void =>
  void lent.set(env, new Set([...(lent.get(env) ?? []), ...credentialsIn(login)]))

/** What we cannot read, no agent was lent. */
const orEmpty = (read: () => string | undefined): string => {
  try {
    return read() ?? ""
  } catch {
    return ""
  }
}

const textOf = (path: string): string =>
  orEmpty(() => (statSync(path, { throwIfNoEntry: false })?.isFile() ? readIfPresent(path)?.toString() : ""))

/** The tokens and keys in the agent CLIs' logins and settings, whatever their shape. */
const loginSecrets = (env: Env): ReadonlyArray<string> => {
  const files = Object.values(PRESET_BY_NAME).flatMap((preset) => {
    const layout = preset.home(null)
    const names = [...layout.logins, ...layout.settings.filter((name) => /\.(?:json|toml|yaml|env)$/.test(name))]
    return names.map((name) => textOf(join(usersFolder(layout, env), name)))
  })
  return [...(lent.get(env) ?? []), ...[...files, orEmpty(() => claudeAccount(env))].flatMap(credentialsIn)]
}

/** Redacts what an agent wrote where we do not know which logins it saw. They are read at its first use. */
export const withoutLogins = ({ env, redact }: Project["Type"]): ((text: string) => string) => {
  let redactLogins: ((text: string) => string) | undefined
  return (text) => redact((redactLogins ??= redactor({ values: loginSecrets(env) }))(text))
}

/** The values that no change may hold: the environment's secrets, and all that an agent or a judge is given. */
export const knownSecrets = ({ env, config }: Pick<Project["Type"], "env" | "config">): ReadonlyArray<string> => {
  const judges = Object.values(config.judges)
  const named = [...config.agents, ...judges].flatMap((tool) => tool.env).filter((name) => !SETTING.test(name))
  const variables = secretValues(env, [...named, ...judges.flatMap((judge) => judge.api_key_env ?? [])])
  // Short values, and words such as `postgres`, turn up in code by chance.
  return [
    ...new Set([...variables.filter((value) => value.length >= 16 && /^[^/].*\d/s.test(value)), ...loginSecrets(env)]),
  ]
}
