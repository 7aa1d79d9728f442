import { chmodSync, lstatSync, readdirSync, rmdirSync, unlinkSync } from "node:fs"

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
