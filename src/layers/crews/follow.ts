import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs"

const CHUNK_BYTES = 256 * 1024

/**
 * Hands on what a growing file holds past `offset`, a chunk at a time, and gives its size. Nothing is read from a file
 * that is over `limit`. One that is missing, a link or a pipe has the size 0.
 */
export const follow = (path: string, offset: number, limit: number, onChunk: (chunk: Buffer) => void): number => {
  let descriptor: number
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK)
  } catch {
    return 0
  }
  try {
    const stats = fstatSync(descriptor)
    const size = stats.isFile() ? stats.size : 0
    for (let at = offset; at < size && size <= limit; at += CHUNK_BYTES) {
      const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - at))
      onChunk(chunk.subarray(0, readSync(descriptor, chunk, 0, chunk.length, at)))
    }
    return size
  } finally {
    closeSync(descriptor)
  }
}
