import { readFileSync } from "node:fs"
import { deserialize, serialize } from "node:v8"
import * as Effect from "effect/Effect"
import type { IndexedFile } from "../../domain/learning/search.ts"
import { type Terms, termsOf, termsOfText } from "../../domain/learning/terms.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Repository } from "../../services/repository.ts"
import { onDisk, writeWhole } from "../files.ts"
import { readTexts } from "./blobs.ts"

/** Raise the number whenever `termsOf` changes. */
const SAVED = "cache/terms-1.bin"
// Reading a smaller share of the files again costs less than writing the whole index.
const WORTH_SAVING = 0.02
const NO_TERMS = new Uint32Array()

interface Saved {
  readonly blobs: ReadonlyArray<string>
  readonly ends: Uint32Array
  readonly terms: Uint32Array
}

const load = (path: string): Map<string, Terms> => {
  const { blobs, ends, terms } = deserialize(readFileSync(path)) as Saved
  return new Map(blobs.map((blob, place) => [blob, terms.subarray(ends[place - 1] ?? 0, ends[place])]))
}

const save = (path: string, byBlob: ReadonlyMap<string, Terms>): void => {
  const all = [...byBlob.values()]
  let size = 0
  const ends = Uint32Array.from(all, ({ length }) => (size += length))
  const terms = new Uint32Array(size)
  all.forEach((each, place) => terms.set(each, ends[place - 1] ?? 0))
  writeWhole(path, serialize({ blobs: [...byBlob.keys()], ends, terms } satisfies Saved))
}

export type FileIndex = (commit: string) => Effect.Effect<ReadonlyArray<IndexedFile>, Unavailable>

/** The terms of a commit's files. They are kept by blob, here and on disk, so a new commit costs what it changed. */
export const makeFileIndex: Effect.Effect<FileIndex, never, Git | Repository | LocalStore> = Effect.gen(function* () {
  const git = yield* Git
  const repository = yield* Repository
  const savedAt = (yield* LocalStore).path(SAVED)
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const byPath = new Map<string, IndexedFile & { readonly blob: string }>()
  let loaded: Map<string, Terms> | undefined
  let latest: { readonly commit: string; readonly files: ReadonlyArray<IndexedFile> } | undefined
  let unsaved = 0

  return (commit) =>
    Effect.gen(function* () {
      if (latest?.commit === commit) return latest.files
      const byBlob = (loaded ??= yield* Effect.orElseSucceed(
        onDisk(() => load(savedAt)),
        () => new Map<string, Terms>(),
      ))
      // Links and submodules have no text of their own.
      const tracked = (yield* repository.files(commit)).filter(({ mode }) => mode.startsWith("100"))
      const missing = new Set(tracked.filter(({ blob }) => !byBlob.has(blob)).map(({ blob }) => blob))
      const keep = onDisk(() => {
        if (unsaved < WORTH_SAVING * tracked.length) return
        const wanted = new Set(tracked.map(({ blob }) => blob))
        for (const blob of byBlob.keys()) if (!wanted.has(blob)) byBlob.delete(blob)
        unsaved = 0
        save(savedAt, byBlob)
      })
      if (missing.size > 0) {
        // What was read is saved even when the time limit cuts in, so a huge repository is indexed over a few routes.
        yield* readTexts(git, [...missing], (blob, text) => {
          byBlob.set(blob, termsOf(text, "code"))
          unsaved++
        }).pipe(Effect.ensuring(Effect.ignore(keep)))
      }
      const files = tracked.map(({ path, blob }) => {
        const known = byPath.get(path)
        if (known?.blob === blob) return known
        const file = { path, blob, pathTerms: termsOfText(path, "code"), terms: byBlob.get(blob) ?? NO_TERMS }
        byPath.set(path, file)
        return file
      })
      latest = { commit, files }
      return files
    }).pipe(oneAtATime)
})
