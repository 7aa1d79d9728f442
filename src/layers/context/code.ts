import { dedupeWith } from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { classifierFor } from "../../domain/learning/classes.ts"
import type { Found, Passage } from "../../domain/learning/context.ts"
import { type Query, queryOf } from "../../domain/learning/relevance.ts"
import { bestLine, excerptAt, rankFiles } from "../../domain/learning/search.ts"
import { plural } from "../../domain/text.ts"
import type { ContextQuery, ContextSource } from "../../services/context.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"
import type { Repository } from "../../services/repository.ts"
import type { Base } from "../base.ts"
import { type Hit, searchCcc } from "./ccc.ts"
import { type FileIndex, makeFileIndex } from "./file-index.ts"
import { findTool, linesAt } from "./tools.ts"

const FILES_SHOWN = 5

interface Place {
  readonly path: string
  /** Null for a file that is known to have no text to show. It may be huge, so it is not read. */
  readonly wanted: Query | null
}

/** The part of each file that best fits its query. A file that the base lacks is left out. */
const passagesFor = (
  base: string,
  places: ReadonlyArray<Place>,
): Effect.Effect<ReadonlyArray<Passage>, Unavailable, Repository | Project> =>
  Effect.forEach(
    places,
    ({ path, wanted }) =>
      wanted === null
        ? Effect.succeed([{ source: path, text: `${path} (empty, too large, or not text)` }])
        : Effect.map(linesAt(base, path), (lines) =>
            lines === null ? [] : [{ source: path, text: excerptAt(path, lines, bestLine(wanted, lines)) }],
          ),
    { concurrency: "unbounded" },
  ).pipe(Effect.map((passages) => passages.flat().slice(0, FILES_SHOWN)))

/** ccc indexes the user's checkout, so its text is only used to find the place in the base's own file. */
const placesOf = (hits: ReadonlyArray<Hit>): ReadonlyArray<Place> =>
  dedupeWith(hits, (a, b) => a.file_path === b.file_path).map(({ file_path, content }) => ({
    path: file_path,
    wanted: queryOf({ title: content, body: "" }),
  }))

const searchOurselves = (
  { issue, base }: ContextQuery,
  index: FileIndex,
  isSource: (path: string) => boolean,
): Effect.Effect<Found, Unavailable, Base | Repository> =>
  Effect.gen(function* () {
    const files = yield* index(base)
    const wanted = queryOf(issue)
    const places = rankFiles(issue, files, isSource, FILES_SHOWN).map((path) => ({
      path,
      wanted: files.textTerms[files.paths.indexOf(path)]?.length === 0 ? null : wanted,
    }))
    const detail = `built-in search of ${plural(files.paths.length, "file")}`
    return { passages: yield* passagesFor(base, places), detail }
  })

/** L0: ccc where it is set up, else our own ranked search. */
export const codeSource: Effect.Effect<ContextSource, never, Base | Repository> = Effect.gen(function* () {
  const provided = Effect.provide(yield* Effect.context<Base | Repository>())
  const { config } = yield* Project
  const index = yield* makeFileIndex
  const ccc = yield* findTool("ccc")
  const sourceTest = yield* Effect.cached(
    Effect.sync(() => {
      const classOf = classifierFor(config.verify.classes)
      return (path: string) => classOf(path) === "source"
    }),
  )
  return {
    layer: "L0",
    gather: (query) =>
      Effect.gen(function* () {
        const ours = searchOurselves(query, index, yield* sourceTest)
        const program = query.cycle === null ? null : yield* ccc
        if (program === null) return yield* ours
        const hits = yield* Effect.either(searchCcc(program, query.issue))
        const passages = Either.isRight(hits) ? yield* passagesFor(query.base, placesOf(hits.right)) : []
        if (passages.length > 0) return { passages, detail: "ccc" }
        const why = Either.isLeft(hits) ? `ccc failed: ${hits.left}` : "ccc found no file of the base"
        return yield* Effect.map(ours, (found) => ({ ...found, detail: `${found.detail}, as ${why}` }))
      }).pipe(provided),
  }
})
