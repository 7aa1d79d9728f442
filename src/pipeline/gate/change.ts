import * as Effect from "effect/Effect"
import type { VerifyConfig } from "../../domain/config/schema.ts"
import { type Change, classify, type Part } from "../../domain/gate/change.ts"
import { fileName, isCode, isTestPath } from "../../domain/gate/paths.ts"
import { editedData, inSurroundings } from "../../domain/gate/surroundings.ts"
import { decodeLossy } from "../../domain/text.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Repository, type TrackedFile } from "../../services/repository.ts"

const SUBMODULE = "160000"

/** Empty if the commit has no such file. */
export const readText = (commit: string, path: string): Effect.Effect<string, Unavailable, Repository> =>
  Effect.flatMap(Repository, (repository) => repository.readFile(commit, path)).pipe(
    Effect.map((bytes) => (bytes === null ? "" : decodeLossy(bytes))),
  )

/** Which of these files some of the readers name. */
const namedIn = (
  commit: string,
  readers: ReadonlyArray<string>,
  files: ReadonlyArray<Part>,
): Effect.Effect<ReadonlySet<Part>, Unavailable, Repository> =>
  Effect.forEach(
    files.length === 0 ? [] : readers,
    (reader) =>
      Effect.map(readText(commit, reader), (text) => files.filter(({ path }) => text.includes(fileName(path)))),
    { concurrency: 16 },
  ).pipe(Effect.map((found) => new Set(found.flat())))

const readByTestsAlone = (
  base: string,
  paths: ReadonlyArray<string>,
  data: ReadonlyArray<Part>,
): Effect.Effect<ReadonlySet<string>, Unavailable, Repository> =>
  Effect.gen(function* () {
    if (data.length === 0) return new Set<string>()
    const code = paths.filter(isCode)
    const named = [...(yield* namedIn(base, code.filter(isTestPath), data))]
    const sourceData = named.filter((part) => part.class === "source")
    const used = yield* namedIn(
      base,
      code.filter((path) => !isTestPath(path)),
      sourceData,
    )
    return new Set(named.filter((part) => !used.has(part)).map(({ path }) => path))
  })

/** What a commit changes, with each file classed. */
export const readChange = (
  base: string,
  commit: string,
  settings: VerifyConfig,
): Effect.Effect<Change, Unavailable, Repository> =>
  Effect.gen(function* () {
    const files = yield* Effect.forEach(
      yield* (yield* Repository).changes(base, commit),
      (file) => {
        const text = (at: string, side: TrackedFile | null): Effect.Effect<string, Unavailable, Repository> =>
          side === null || side.mode === SUBMODULE || file.patch === "" ? Effect.succeed("") : readText(at, file.path)
        return Effect.zipWith(text(base, file.before), text(commit, file.after), (oldText, newText) => ({
          ...file,
          oldText,
          newText,
        }))
      },
      { concurrency: 16 },
    )
    const change = classify(files, settings.classes)
    const paths = (yield* (yield* Repository).files(base)).map(({ path }) => path)
    return inSurroundings(change, { paths, readByTests: yield* readByTestsAlone(base, paths, editedData(change)) })
  })
