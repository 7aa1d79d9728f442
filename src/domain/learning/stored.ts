import * as S from "effect/Schema"

/** The documents that have this shape. One written by another version, or edited by hand, is passed over. */
export const storedAs = <A, I>(schema: S.Schema<A, I>, documents: ReadonlyMap<string, unknown>): ReadonlyArray<A> =>
  [...documents.values()].filter(S.is(schema))
