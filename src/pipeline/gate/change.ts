import { chunksOf, zip } from "effect/Array"
import * as Effect from "effect/Effect"
import type { VerifyConfig } from "../../domain/config/schema.ts"
import { type Change, classify, type FileChange, type Part } from "../../domain/gate/change.ts"
import { SUBMODULE } from "../../domain/git-modes.ts"
import { LONGEST_TEXT, roomFor } from "../../domain/gate/patch.ts"
import { isCode, isTestPath } from "../../domain/gate/paths.ts"
import { editedData, inSurroundings } from "../../domain/gate/surroundings.ts"
import { decodeLossy } from "../../domain/text.ts"
import { nameOf } from "../../domain/toolchain/tree.ts"
import type { Unavailable } from "../../services/errors.ts"
import { type ChangedFile, Repository, type TrackedFile } from "../../services/repository.ts"

/** How many texts of the largest size a change may hold: as diffs, and as the files on both of its sides. */
const ROOM = { diffs: 2, files: 6 }
const READ_AT_ONCE = 8

const TOO_LARGE = { patch: "", tooLarge: true }

type Reading<A> = Effect.Effect<A, Unavailable, Repository>

/** Empty if the commit has no such file, and null if it is too large to read. */
export const readText = (commit: string, path: string): Reading<string | null> =>
  Effect.flatMap(Repository, (repository) => repository.readFile(commit, path)).pipe(
    Effect.map((bytes) => (bytes === null ? "" : bytes.length > LONGEST_TEXT ? null : decodeLossy(bytes))),
  )

/** The changed files, without the diffs that are too large to take apart. */
export const readDiffs = (base: string, commit: string): Reading<ReadonlyArray<ChangedFile>> =>
  Effect.flatMap(Repository, (repository) => repository.changes(base, commit)).pipe(
    Effect.map((files) => {
      const fits = roomFor(ROOM.diffs)
      return files.map((file) => (fits(file.patch) ? file : { ...file, ...TOO_LARGE }))
    }),
  )

const withTexts = (
  base: string,
  commit: string,
  files: ReadonlyArray<ChangedFile>,
): Reading<ReadonlyArray<FileChange>> =>
  Effect.gen(function* () {
    const textsOf = ({ path, patch, before, after }: ChangedFile): Reading<[string | null, string | null]> => {
      const text = (at: string, side: TrackedFile | null): Reading<string | null> =>
        side === null || side.mode === SUBMODULE || patch === "" ? Effect.succeed("") : readText(at, path)
      return Effect.zip(text(base, before), text(commit, after))
    }
    const fits = roomFor(ROOM.files)
    const read: Array<FileChange> = []
    // Room is given in order, so that the answer does not depend on which read ends first.
    for (const some of chunksOf(files, READ_AT_ONCE))
      for (const [file, [oldText, newText]] of zip(
        some,
        yield* Effect.forEach(some, textsOf, { concurrency: READ_AT_ONCE }),
      ))
        read.push(
          oldText !== null && newText !== null && fits(oldText, newText)
            ? { ...file, oldText, newText }
            : { ...file, ...TOO_LARGE, oldText: "", newText: "" },
        )
    return read
  })

/** Which of these files some of the readers name. */
const namedIn = (
  commit: string,
  readers: ReadonlyArray<string>,
  files: ReadonlyArray<Part>,
): Reading<ReadonlySet<Part>> =>
  Effect.forEach(
    files.length === 0 ? [] : readers,
    (reader) =>
      Effect.map(readText(commit, reader), (text) => files.filter(({ path }) => text?.includes(nameOf(path)))),
    { concurrency: READ_AT_ONCE },
  ).pipe(Effect.map((found) => new Set(found.flat())))

const readByTestsAlone = (
  base: string,
  paths: ReadonlyArray<string>,
  data: ReadonlyArray<Part>,
): Reading<ReadonlySet<string>> =>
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
export const readChange = (base: string, commit: string, settings: VerifyConfig): Reading<Change> =>
  Effect.gen(function* () {
    const change = classify(yield* withTexts(base, commit, yield* readDiffs(base, commit)), settings.classes)
    const paths = (yield* (yield* Repository).files(base)).map(({ path }) => path)
    return inSurroundings(change, { paths, readByTests: yield* readByTestsAlone(base, paths, editedData(change)) })
  })
