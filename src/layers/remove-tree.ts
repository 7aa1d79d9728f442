import { chmodSync, lstatSync, readdirSync, rmdirSync, unlinkSync } from "node:fs"
import { rm } from "node:fs/promises"
import * as Effect from "effect/Effect"

const SLASH = Buffer.from("/")

/** Removes what a command left, even folders that it locked (as Go does its modules). Links are not followed. */
export const removeTree = (path: string | Buffer): void => {
  const stats = lstatSync(path, { throwIfNoEntry: false })
  if (stats === undefined) return
  if (!stats.isDirectory()) return unlinkSync(path)
  if ((stats.mode & 0o700) !== 0o700) chmodSync(path, 0o700)
  for (const name of readdirSync(path, "buffer")) removeTree(Buffer.concat([Buffer.from(path), SLASH, name]))
  rmdirSync(path)
}

/** Off the main thread, since freeing a folder waits for the disk. What cannot be removed is left. */
export const removeTreeSoon = (path: string): Effect.Effect<void> =>
  Effect.ignore(Effect.tryPromise(() => rm(path, { recursive: true, force: true }).catch(() => removeTree(path))))
