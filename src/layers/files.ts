import { randomUUID } from "node:crypto"
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { describeCause, Unavailable } from "../services/errors.ts"

export const errorCode = (cause: unknown): unknown => (cause as NodeJS.ErrnoException | undefined)?.code

export const diskFailure = (cause: unknown): Unavailable =>
  errorCode(cause) === "ENOSPC"
    ? new Unavailable({
        service: "disk",
        problem: "The disk is full.",
        fix: "Free some space; the next cycle goes on from here.",
      })
    : new Unavailable({
        service: "disk",
        problem: `A file could not be read or written: ${describeCause(cause)}.`,
        fix: "Mend the cause and run the command again.",
      })

/** Small file operations are synchronous: a trip through the thread pool costs more than they do. */
export const onDisk = <A>(act: () => A): Effect.Effect<A, Unavailable> => Effect.try({ try: act, catch: diskFailure })

/** The result, or null if what it reads does not exist. */
export const ifPresent = <A>(read: () => A): A | null => {
  try {
    return read()
  } catch (cause) {
    if (errorCode(cause) === "ENOENT" || errorCode(cause) === "ENOTDIR") return null
    throw cause
  }
}

export const readIfPresent = (path: string): Buffer | null => ifPresent(() => readFileSync(path))

/** Empty for a folder that does not exist. */
export const entriesIn = (folder: string): ReadonlyArray<string> => ifPresent(() => readdirSync(folder)) ?? []

/** A reader sees the old content or the new, never a part. */
export const writeWhole = (path: string, content: string | Uint8Array): void => {
  const draft = `${path}.${randomUUID()}.tmp`
  mkdirSync(dirname(path), { recursive: true })
  try {
    writeFileSync(draft, content)
    renameSync(draft, path)
  } catch (cause) {
    rmSync(draft, { force: true })
    throw cause
  }
}

let packageRoot: string | undefined

/** A file that ships with this package, whether we run from the source, the library or the bundle. */
export const packageFile = (...parts: ReadonlyArray<string>): string =>
  join((packageRoot ??= dirname(createRequire(import.meta.url).resolve("school-core/package.json"))), ...parts)
