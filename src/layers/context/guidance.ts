import { dedupeWith } from "effect/Array"
import * as Effect from "effect/Effect"
import { LINK } from "../../domain/git-modes.ts"
import type { Found, Layer } from "../../domain/learning/context.ts"
import { GUIDANCE_FILES, layoutOf } from "../../domain/learning/layout.ts"
import { decodeLossy, plural } from "../../domain/text.ts"
import type { ContextSource } from "../../services/context.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Repository } from "../../services/repository.ts"
import { keepRecent } from "../repository/recent.ts"
import { MAX_FILE_BYTES } from "./blobs.ts"

/** A layer that depends on the base alone. The routes of a cycle mostly share one, so its answer is kept. */
const ofTheBase = (
  layer: Layer,
  find: (repository: Repository["Type"], base: string) => Effect.Effect<Found, Unavailable>,
): Effect.Effect<ContextSource, never, Repository> =>
  Effect.map(Repository, (repository) => {
    const kept = keepRecent((base: string) => find(repository, base), { most: 1, weigh: () => 0 })
    return { layer, gather: ({ base }) => kept(base) }
  })

export const guidanceSource = ofTheBase("guidance", (repository, base) =>
  Effect.gen(function* () {
    const files = (yield* repository.files(base))
      .filter(({ path }) => GUIDANCE_FILES.includes(path))
      .sort((a, b) => GUIDANCE_FILES.indexOf(a.path) - GUIDANCE_FILES.indexOf(b.path))
    const passages = yield* Effect.forEach(
      dedupeWith(files, (a, b) => a.blob === b.blob),
      ({ path, mode }) =>
        Effect.map(repository.readFile(base, path), (bytes) => {
          const text = decodeLossy(bytes?.subarray(0, MAX_FILE_BYTES) ?? new Uint8Array()).trim()
          return { source: path, text: mode === LINK ? `${path} is a link to ${text}` : `${path}:\n${text}` }
        }),
    )
    return { passages, detail: passages.length === 0 ? "no AGENTS.md or the like" : plural(passages.length, "file") }
  }),
)

export const layoutSource = ofTheBase("layout", (repository, base) =>
  Effect.map(repository.files(base), (files) => ({
    passages: files.length === 0 ? [] : [{ source: ".", text: layoutOf(files.map(({ path }) => path)) }],
    detail: plural(files.length, "tracked file"),
  })),
)
