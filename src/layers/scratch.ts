import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Unavailable } from "../services/errors.ts"
import { errorCode, onDisk } from "./files.ts"

const remove = (path: string): Effect.Effect<void> =>
  Effect.ignore(onDisk(() => rmSync(path, { recursive: true, force: true })))

const isDead = (pid: number): boolean => {
  try {
    return !process.kill(pid, 0)
  } catch (cause) {
    return errorCode(cause) === "ESRCH"
  }
}

/** A private folder in the store that lasts until the scope closes. Those that dead processes left are removed. */
export const scratchFolder = (storeDir: string): Effect.Effect<string, Unavailable, Scope.Scope> =>
  Effect.gen(function* () {
    const parent = join(storeDir, "scratch")
    yield* onDisk(() => mkdirSync(parent, { recursive: true }))
    for (const name of yield* onDisk(() => readdirSync(parent)))
      if (isDead(Number.parseInt(name))) yield* remove(join(parent, name))
    return yield* Effect.acquireRelease(
      onDisk(() => mkdtempSync(join(parent, `${process.pid}-`))),
      remove,
    )
  })
