import { createReadStream, existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { diskFailure } from "../files.ts"
import { gitEnv, gitFailure } from "../git.ts"

const WINDOW = 128 << 10
/** Longer than any credential, so that each is whole in some window. */
const OVERLAP = 16 << 10

/** A part of a long text. What starts in it at `until` or later is the next window's to find. */
export interface Window {
  readonly text: string
  readonly offset: number
  readonly until: number
}

/** The last has all that is left, and no bound. */
export const windowsOf = (text: string): ReadonlyArray<Window> => {
  const full = Math.max(0, Math.floor((text.length - OVERLAP) / WINDOW))
  return Array.from({ length: full + 1 }, (_, index) => {
    const offset = index * WINDOW
    return { text: text.slice(offset, offset + WINDOW + OVERLAP), offset, until: index < full ? WINDOW : Infinity }
  })
}

/** Takes a text in parts. Without its zero bytes, UTF-16 reads as text too. */
const windowing = (scan: (window: Window) => void): ((part: string, last: boolean) => void) => {
  let pending = ""
  return (part, last) => {
    const windows = [...windowsOf(pending + part.replaceAll("\0", ""))]
    pending = last ? "" : (windows.pop()?.text ?? "")
    windows.forEach(scan)
  }
}

const LFS_POINTER = /^version \S+\n(?:ext-.*\n)*oid sha256:(([0-9a-f]{2})([0-9a-f]{2})[0-9a-f]{60})\n/

/** What this clone lacks it cannot push either. */
const scanStored = (path: string, scan: (window: Window) => void): Effect.Effect<void, Unavailable> =>
  Effect.tryPromise({
    try: async () => {
      if (!existsSync(path)) return
      const take = windowing(scan)
      for await (const part of createReadStream(path, "latin1")) take(String(part), false)
      take("", true)
    },
    catch: diskFailure,
  })

/** Shows each of these blobs as text, window by window, in flat memory. After an LFS pointer comes the file it names. */
export const scanBlobs = (
  blobs: ReadonlySet<string>,
  scan: (blob: string, window: Window) => void,
): Effect.Effect<void, Unavailable, Process | Project> =>
  Effect.gen(function* () {
    if (blobs.size === 0) return
    const { root, gitDir, env } = yield* Project
    let [header, blob, left, scanned] = ["", "", 0, 0]
    const stored = new Map<string, string>()
    const take = windowing((window) => {
      const [, oid, first = "", second = ""] = LFS_POINTER.exec(window.text) ?? []
      if (oid !== undefined) stored.set(blob, join(gitDir, "lfs", "objects", first, second, oid))
      scan(blob, window)
    })
    // `git cat-file --batch` prints a line with the id, the type and the size, then the content and a line end.
    const onStdout = (chunk: Buffer): void => {
      for (let rest = chunk.toString("latin1"); rest !== "";) {
        const inHeader = left === 0
        const taken = rest.slice(0, inHeader ? rest.indexOf("\n") + 1 || undefined : left)
        rest = rest.slice(taken.length)
        if (!inHeader) {
          left -= taken.length
          take(taken, left === 0)
          if (left === 0) scanned++
        } else if ((header += taken).endsWith("\n")) {
          const [id = "", , size = -1] = header.split(" ")
          ;[header, blob, left] = ["", id, Number(size) + 1]
        }
      }
    }
    const stdin = `${[...blobs].join("\n")}\n`
    const command = {
      argv: ["git", "cat-file", "--batch"],
      cwd: root,
      env: gitEnv(env),
      stdin,
      keepBytes: 4096,
      onStdout,
    }
    const { stderr } = yield* (yield* Process).run(command)
    if (scanned < blobs.size) yield* gitFailure("cat-file", stderr.toString() || "a file of the commit is missing")
    for (const [pointer, path] of stored) yield* scanStored(path, (window) => scan(pointer, window))
  })
