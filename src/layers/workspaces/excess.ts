import { mkdirSync, renameSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { CAPTURE_LIMITS, excessOf, type SizedFile } from "../../domain/capture-limits.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { TooLarge } from "../../services/workspaces.ts"
import { entriesIn, onDisk } from "../files.ts"
import { removeTree } from "../remove-tree.ts"
import { type Raw, textOfPath } from "./survey.ts"

const KEPT_ASIDE = 3
const LONGEST_POINTER = 1024

interface Work {
  readonly start: string
  readonly changed: ReadonlyArray<Raw>
  readonly added: ReadonlyArray<Raw>
}

/** For a file in LFS, git holds only a pointer. */
const wasLarge = (git: Git["Type"], commit: string, path: string): Effect.Effect<boolean, Unavailable> =>
  Effect.gen(function* () {
    const name = `${commit}:${path}`
    const stored = Number((yield* git.exec(["cat-file", "-s", name])).stdout)
    const pointer = stored < LONGEST_POINTER ? (yield* git.object(name))?.content.toString() : undefined
    return Number(/^size (\d+)$/m.exec(pointer ?? "")?.[1] ?? stored) > CAPTURE_LIMITS.fileBytes
  })

/** Fails with `TooLarge` before git has read any of it. A tracked file that was already so large may stay so. */
export const refuseExcess = (
  sizeOf: (path: Raw) => number,
  { start, changed, added }: Work,
): Effect.Effect<void, Unavailable, Git> =>
  Effect.gen(function* () {
    const git = yield* Git
    const sized = (path: Raw): SizedFile => ({
      path: textOfPath(path),
      pathBytes: path.length,
      bytes: sizeOf(path),
    })
    const large = yield* onDisk(() => changed.map(sized).filter(({ bytes }) => bytes > CAPTURE_LIMITS.fileBytes))
    const grown = yield* Effect.filter(large, ({ path }) => Effect.map(wasLarge(git, start, path), (was) => !was))
    const excess = excessOf(yield* onDisk(() => added.map(sized)), grown)
    if (excess === null) return
    yield* new TooLarge({
      service: "capture",
      problem: `The work is too large to commit: ${excess}.`,
      fix: "Remove what is generated, or name it in .gitignore.",
    })
  })

/** Moves a checkout into `folder`, which keeps the newest few, and answers with its new place. */
export const putAside = (tree: string, folder: string): string => {
  mkdirSync(folder, { recursive: true })
  const numbers = entriesIn(folder)
    .map(Number)
    .filter(Number.isInteger)
    .sort((a, b) => b - a)
  const place = join(folder, String((numbers[0] ?? 0) + 1))
  renameSync(tree, place)
  for (const old of numbers.slice(KEPT_ASIDE - 1)) removeTree(join(folder, String(old)))
  return place
}
