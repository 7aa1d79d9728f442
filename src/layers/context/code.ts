import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { classifierFor } from "../../domain/learning/classes.ts"
import type { Found, Passage } from "../../domain/learning/context.ts"
import { queryOf } from "../../domain/learning/relevance.ts"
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

/** ccc indexes the user's checkout, so its text is only used to find the place in the base's own file. */
const passagesFor = (
  { issue, base }: ContextQuery,
  hits: ReadonlyArray<Hit>,
): Effect.Effect<ReadonlyArray<Passage>, Unavailable, Repository | Project> =>
  Effect.forEach(
    hits.filter(({ file_path }, place) => hits.findIndex((hit) => hit.file_path === file_path) === place),
    ({ file_path: path, content }) =>
      Effect.map(linesAt(base, path), (lines) => {
        if (lines === null) return []
        const wanted = queryOf(content === "" ? issue : { title: content, body: "" })
        return [{ source: path, text: excerptAt(path, lines, bestLine(wanted, lines)) }]
      }),
    { concurrency: "unbounded" },
  ).pipe(Effect.map((passages) => passages.flat().slice(0, FILES_SHOWN)))

const searchOurselves = (
  query: ContextQuery,
  index: FileIndex,
  isSource: (path: string) => boolean,
): Effect.Effect<Found, Unavailable, Repository | Project> =>
  Effect.gen(function* () {
    const files = yield* index(query.base)
    const hits = rankFiles(query.issue, files, isSource, FILES_SHOWN).map((file_path) => ({ file_path, content: "" }))
    return { passages: yield* passagesFor(query, hits), detail: `built-in search of ${plural(files.length, "file")}` }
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
        const passages = Either.isRight(hits) ? yield* passagesFor(query, hits.right) : []
        if (passages.length > 0) return { passages, detail: "ccc" }
        const why = Either.isLeft(hits) ? `ccc failed: ${hits.left}` : "ccc found no file of the base"
        return yield* Effect.map(ours, (found) => ({ ...found, detail: `${found.detail}, as ${why}` }))
      }).pipe(provided),
  }
})
