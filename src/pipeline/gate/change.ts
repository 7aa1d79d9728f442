import * as Effect from "effect/Effect"
import type { VerifyConfig } from "../../domain/config/schema.ts"
import { type Change, classify } from "../../domain/gate/change.ts"
import { decodeLossy } from "../../domain/text.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Repository, type TrackedFile } from "../../services/repository.ts"

const SUBMODULE = "160000"

/** Empty if the commit has no such file. */
export const readText = (commit: string, path: string): Effect.Effect<string, Unavailable, Repository> =>
  Effect.flatMap(Repository, (repository) => repository.readFile(commit, path)).pipe(
    Effect.map((bytes) => (bytes === null ? "" : decodeLossy(bytes))),
  )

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
    return classify(files, settings.classes)
  })
