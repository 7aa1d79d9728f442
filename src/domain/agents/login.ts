import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import { parseJson } from "../json.ts"

const REFRESHED_FIELD = /^(?:access|refresh|id_?token|expires|last_refresh|obtained_at|agent_key)/i
// No space, quote or leading `!`: pi runs a value that starts with one as a command.
const TOKEN_OR_TIME = /^\w[\w.~+/=:;,-]{0,16000}$/

/**
 * The user's login with the tokens and expiry times of the agent's copy, and nothing else of it: no new entry, key,
 * address or command, and nothing removed.
 */
export const withRefreshedTokens = (login: unknown, copy: unknown, field = ""): unknown => {
  if (Array.isArray(login))
    return login.map((item, index) => withRefreshedTokens(item, Array.isArray(copy) ? copy[index] : undefined))
  if (Predicate.isRecord(login)) {
    const theirs = Predicate.isRecord(copy) ? copy : {}
    return Object.fromEntries(
      Object.entries(login).map(([key, value]) => [key, withRefreshedTokens(value, theirs[key], key)]),
    )
  }
  const wellFormed = typeof copy === "number" || (typeof copy === "string" && TOKEN_OR_TIME.test(copy))
  return REFRESHED_FIELD.test(field) && wellFormed && typeof copy === typeof login ? copy : login
}

/** A login without the tokens of other services, which Claude Code keeps in the same file. */
export const lendable = (text: string): string =>
  Option.match(Option.filter(parseJson(text), Predicate.isRecord), {
    onNone: () => text,
    onSome: (login) => JSON.stringify({ ...login, mcpOAuth: undefined }),
  })

/** The strings in a login that are long enough to be credentials. */
export const secretsOfLogin = (text: string): ReadonlyArray<string> =>
  text.match(/(?<=: ?")(?!https?:)[^"\\\s]{24,}(?=")/g) ?? []

const CREDENTIAL =
  /(?<!last_)(?:token|key|secret|password|access|refresh)["']?[ \t]{0,3}[:=][ \t]{0,3}["']?(\w[\w.~+/=:-]{15,4000})/gi

/** The values that a login or a settings file labels as credentials, and that no code would hold by chance. */
export const credentialsIn = (text: string): ReadonlyArray<string> =>
  Array.from(text.matchAll(CREDENTIAL), ([, value = ""]) => value).filter(
    // A setting may give the name of the variable that holds its key, or a placeholder for a model that needs none.
    (value) => !/^https?:|^[A-Z\d]+_[A-Z\d_]+$/.test(value) && (value.length >= 24 || /\d/.test(value)),
  )
