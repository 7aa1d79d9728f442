import { randomUUID } from "node:crypto"
import { chmodSync, lstatSync, readdirSync, renameSync, rmdirSync, unlinkSync } from "node:fs"
import { rm } from "node:fs/promises"
import * as Effect from "effect/Effect"

const SLASH = Buffer.from("/")

/** A tree can be deeper than any path may be long, so a folder this far down is first moved to the top. */
const FARTHEST_BYTES = 256

/** A name that is read from a folder need not be UTF-8. */
export const joinBytes = (folder: Buffer, name: Buffer): Buffer => Buffer.concat([folder, SLASH, name])

/** Removes what a command left, even folders that it locked (as Go does its modules). Links are not followed. */
export const removeTree = (path: string | Buffer): void => {
  const root = Buffer.from(path)
  const remove = (entry: Buffer): void => {
    const stats = lstatSync(entry, { throwIfNoEntry: false })
    if (stats === undefined) return
    if (!stats.isDirectory()) return unlinkSync(entry)
    if ((stats.mode & 0o700) !== 0o700) chmodSync(entry, 0o700)
    if (entry.length - root.length > FARTHEST_BYTES)
      return renameSync(entry, joinBytes(root, Buffer.from(randomUUID())))
    for (let names = readdirSync(entry, "buffer"); names.length > 0;) {
      for (const name of names) remove(joinBytes(entry, name))
      names = entry === root ? readdirSync(root, "buffer") : []
    }
    rmdirSync(entry)
  }
  remove(root)
}

/** Off the main thread, since freeing a folder waits for the disk. What cannot be removed is left. */
export const removeTreeSoon = (path: string): Effect.Effect<void> =>
  Effect.ignore(Effect.tryPromise(() => rm(path, { recursive: true, force: true }).catch(() => removeTree(path))))
