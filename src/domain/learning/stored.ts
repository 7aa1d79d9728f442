import * as Hash from "effect/Hash"
import * as S from "effect/Schema"

/** The documents that have this shape. One written by another version, or edited by hand, is passed over. */
export const storedAs = <A, I>(schema: S.Schema<A, I>, documents: ReadonlyMap<string, unknown>): ReadonlyArray<A> =>
  [...documents.values()].filter(S.is(schema))

/** A short name for a JSON value. It is not a cryptographic hash. */
export const digestOf = (value: unknown): string =>
  (Hash.string(JSON.stringify(value)) >>> 0).toString(16).padStart(8, "0")
