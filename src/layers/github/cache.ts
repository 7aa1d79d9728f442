import { createCipheriv, createDecipheriv, createHash, hkdfSync, randomBytes } from "node:crypto"
import { deflateSync, inflateSync } from "node:zlib"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Documents } from "../../services/journal.ts"

/** What GitHub has told us, shared between runners. It never fails: whatever goes wrong is a miss. */
export interface Cache {
  /** Undefined on a miss. */
  readonly get: (shelf: string, key: string) => Effect.Effect<unknown>
  readonly put: (shelf: string, key: string, value: unknown) => Effect.Effect<void>
  readonly clear: (shelf: string) => Effect.Effect<void>
}

// Anyone can fill an issue with comments, and the state branch would keep them for ever.
const MAX_ENTRY_CHARS = 500_000
const NONCE_BYTES = 12
const TAG_BYTES = 16

// Hex, because no redaction pattern can match inside it.
const seal = (secret: Buffer, json: string): string => {
  const nonce = randomBytes(NONCE_BYTES)
  const cipher = createCipheriv("aes-256-gcm", secret, nonce)
  const sealed = Buffer.concat([cipher.update(deflateSync(json)), cipher.final()])
  return Buffer.concat([nonce, cipher.getAuthTag(), sealed]).toString("hex")
}

const unseal = Option.liftThrowable((secret: Buffer, hex: unknown): unknown => {
  const bytes = Buffer.from(String(hex), "hex")
  const decipher = createDecipheriv("aes-256-gcm", secret, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES })
  decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES))
  const packed = Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()])
  return JSON.parse(inflateSync(packed).toString())
})

/**
 * The state branch may be public and keeps its history, so entries are encrypted. The key comes from the token, which
 * loses nothing: GitHub's ETags also hold for one token only.
 */
export const makeCache = (token: string): Effect.Effect<Cache, never, Documents> =>
  Effect.map(Documents, (documents) => {
    const recent = new Map<string, unknown>()
    const foreign = new Set<string>()
    const folderOf = (shelf: string): string => `github/${shelf}`
    const pathOf = (shelf: string, key: string): string =>
      `${folderOf(shelf)}/${createHash("sha256").update(key).digest("hex").slice(0, 24)}.json`
    // One key for each path, so that an entry cannot be moved to answer another question.
    const secretOf = (path: string): Buffer => Buffer.from(hkdfSync("sha256", token, "school-core cache", path, 32))
    // An App's token lasts for one job. Replacing the last job's entries would add a commit to every idle cycle.
    const shortLived = token.startsWith("ghs_")
    return {
      get: (shelf, key) =>
        Effect.gen(function* () {
          const path = pathOf(shelf, key)
          if (recent.has(path)) return recent.get(path)
          const stored = yield* documents.get(path)
          if (stored === undefined) return undefined
          const value = Option.getOrUndefined(unseal(secretOf(path), (stored as { sealed?: unknown } | null)?.sealed))
          if (value === undefined) foreign.add(path)
          return value
        }).pipe(Effect.orElseSucceed(() => undefined)),
      put: (shelf, key, value) =>
        Effect.suspend(() => {
          const path = pathOf(shelf, key)
          const json = JSON.stringify(value)
          if (json.length > MAX_ENTRY_CHARS) return Effect.void
          recent.set(path, value)
          return shortLived && foreign.has(path)
            ? Effect.void
            : Effect.ignore(documents.put(path, { sealed: seal(secretOf(path), json) }))
        }),
      clear: (shelf) =>
        Effect.flatMap(documents.list(folderOf(shelf)), (entries) =>
          Effect.forEach(entries.keys(), (path) => {
            recent.delete(path)
            return documents.put(path, undefined)
          }),
        ).pipe(Effect.ignore),
    }
  })
