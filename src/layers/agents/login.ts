import { randomUUID } from "node:crypto"
import { mkdirSync, realpathSync, renameSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { lendable, secretsOfLogin, withRefreshedTokens } from "../../domain/agents/login.ts"
import { parseJson } from "../../domain/json.ts"
import type { Unavailable } from "../../services/errors.ts"
import { onDisk, readIfPresent } from "../files.ts"
import { readUntrusted } from "../untrusted-files.ts"

const MAX_LOGIN_BYTES = 1_000_000

/** Where the user's own login is kept. */
export interface Vault {
  readonly read: Effect.Effect<string | null, Unavailable>
  readonly write: (text: string) => Effect.Effect<void, Unavailable>
}

/** Replaces the file itself, never what a link in its place points at. Only its owner can read it. */
const writePrivate = (path: string, text: string, draftFolder: string): void => {
  const draft = join(draftFolder, `.${randomUUID()}.tmp`)
  writeFileSync(draft, text, { mode: 0o600, flag: "wx" })
  renameSync(draft, path)
}

export const fileVault = (path: string): Vault => ({
  read: onDisk(() => readIfPresent(path)?.toString() ?? null),
  write: (text) =>
    onDisk(() => {
      const real = realpathSync(path)
      writePrivate(real, text, dirname(real))
    }),
})

export interface LentLogin {
  /** Saves the tokens that the agent refreshed, or else hands it those that someone else did. */
  readonly sync: Effect.Effect<void, Unavailable>
  readonly secrets: ReadonlySet<string>
  /** Whether someone else has refreshed the login since it was lent. */
  readonly superseded: () => boolean
}

/** Puts a copy of a login at `name` in an agent's private folder. Null if the user has none. `onSeen` hears each version. */
export const lendLogin = (
  vault: Vault,
  folder: string,
  name: string,
  onSeen: (login: string) => void,
): Effect.Effect<LentLogin | null, Unavailable> =>
  Effect.gen(function* () {
    const first = yield* vault.read
    if (first === null) return null
    const path = join(folder, name)
    const secrets = new Set<string>()
    const see = (login: string): void => {
      for (const secret of secretsOfLogin(login)) secrets.add(secret)
      onSeen(login)
    }
    see(first)
    let lastOriginal = first
    let lastCopy = lendable(first)
    let superseded = false
    yield* onDisk(() => {
      mkdirSync(dirname(path), { recursive: true })
      writePrivate(path, lastCopy, folder)
    })
    const sync = Effect.gen(function* () {
      const original = yield* vault.read
      const copy = readUntrusted(folder, name, MAX_LOGIN_BYTES)?.bytes.toString()
      if (original === null || copy === undefined || (original === lastOriginal && copy === lastCopy)) return
      for (const login of [original, copy]) see(login)
      // Either file may be half written.
      const parsed = Option.all([parseJson(original), parseJson(lastCopy), parseJson(copy)])
      if (Option.isNone(parsed)) return
      const [login, before, after] = parsed.value
      const tokensOf = (source: unknown): string => JSON.stringify(withRefreshedTokens(login, source))
      if (tokensOf(after) !== tokensOf(before)) {
        yield* vault.write(tokensOf(after))
        lastOriginal = tokensOf(after)
        lastCopy = copy
      } else if (original !== lastOriginal) {
        yield* onDisk(() => writePrivate(path, lendable(original), folder))
        lastOriginal = original
        lastCopy = lendable(original)
        superseded = true
      }
    })
    return { sync: Effect.uninterruptible(sync), secrets, superseded: () => superseded }
  })
