import * as Effect from "effect/Effect"
import type { IndexedFiles } from "../../domain/learning/search.ts"
import { type Terms, termsOf, termsOfText } from "../../domain/learning/terms.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Repository } from "../../services/repository.ts"
import type { Base } from "../base.ts"
import { onDisk } from "../files.ts"
import { once } from "../once.ts"
import { readTexts } from "./blobs.ts"
import { loadTerms, saveTerms } from "./saved-terms.ts"

/** Raise the numbers whenever `termsOf` or the format changes. */
const [TEXTS, PATHS] = ["cache/texts-1.bin", "cache/paths-1.bin"]
// Reading a smaller share of the files again costs less than writing the whole index.
const WORTH_SAVING = 0.02
// 128 MB, shared evenly: in a very large repository a long file is found by its opening alone.
const MAX_ENTRIES = 1 << 25
const NO_TERMS = new Int32Array()

const load = (path: string): Effect.Effect<Map<string, Terms>> =>
  Effect.orElseSucceed(
    onDisk(() => loadTerms(path)),
    () => new Map(),
  )

export type FileIndex = (commit: string) => Effect.Effect<IndexedFiles, Unavailable, Base>

/** The terms of a commit's files. They are kept by blob, here and on disk, so a new commit costs what it changed. */
export const makeFileIndex: Effect.Effect<FileIndex, never, Repository | LocalStore> = Effect.gen(function* () {
  const repository = yield* Repository
  const store = yield* LocalStore
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const known = yield* once(Effect.suspend(() => Effect.all([load(store.path(TEXTS)), load(store.path(PATHS))])))
  let latest: { readonly commit: string; readonly files: IndexedFiles } | undefined
  let unsaved = 0

  return (commit) =>
    Effect.gen(function* () {
      if (latest?.commit === commit) return latest.files
      const [byBlob, byPath] = yield* known
      // Links and submodules have no text of their own.
      const tracked = (yield* repository.files(commit)).filter(({ mode }) => mode.startsWith("100"))
      const [paths, blobs] = [tracked.map(({ path }) => path), tracked.map(({ blob }) => blob)]
      const learnPath = (path: string): Terms => {
        const terms = termsOfText(path, "code")
        byPath.set(path, terms)
        return terms
      }
      const pathTerms = paths.map((path) => byPath.get(path) ?? learnPath(path))
      const missing = new Set(blobs.filter((blob) => !byBlob.has(blob)))
      const save = onDisk(() => {
        if (unsaved < WORTH_SAVING * tracked.length) return
        unsaved = 0
        saveTerms(store.path(TEXTS), byBlob, new Set(blobs))
        saveTerms(store.path(PATHS), byPath, new Set(paths))
      })
      if (missing.size > 0) {
        const share = MAX_ENTRIES / tracked.length
        // What was read is saved even when the time limit cuts in, so a huge repository is indexed over a few routes.
        yield* readTexts([...missing], (blob, text) => {
          const terms = termsOf(text, "code")
          byBlob.set(blob, terms.length > share ? terms.slice(0, share) : terms)
          unsaved++
        }).pipe(Effect.ensuring(Effect.ignore(save)))
      }
      latest = { commit, files: { paths, pathTerms, textTerms: blobs.map((blob) => byBlob.get(blob) ?? NO_TERMS) } }
      return latest.files
    }).pipe(oneAtATime)
})
