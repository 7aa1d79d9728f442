import { closeSync, constants, fstatSync, openSync, readSync, realpathSync } from "node:fs"
import { join } from "node:path"

export interface Excerpt {
  readonly bytes: Buffer
  /** The whole file's size. */
  readonly size: number
}

/**
 * Up to `limit` bytes from one end of a file that an agent could have written. Null unless it is a plain file that is
 * reached from `folder` through no link.
 */
export const readUntrusted = (
  folder: string,
  name: string,
  limit: number,
  end: "head" | "tail" = "head",
): Excerpt | null => {
  let descriptor: number
  try {
    const path = join(realpathSync.native(folder), name)
    if (realpathSync.native(path) !== path) return null
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
  } catch {
    return null
  }
  try {
    const stats = fstatSync(descriptor)
    if (!stats.isFile()) return null
    const bytes = Buffer.alloc(Math.min(stats.size, limit))
    const count = readSync(descriptor, bytes, 0, bytes.length, end === "head" ? 0 : stats.size - bytes.length)
    return { bytes: bytes.subarray(0, count), size: stats.size }
  } finally {
    closeSync(descriptor)
  }
}
