import { createReadStream, existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { diskFailure } from "../files.ts"
import { streamBlobs } from "../git-stream.ts"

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
    const { gitDir } = yield* Project
    let blob = ""
    const stored = new Map<string, string>()
    const take = windowing((window) => {
      const [, oid, first = "", second = ""] = LFS_POINTER.exec(window.text) ?? []
      if (oid !== undefined) stored.set(blob, join(gitDir, "lfs", "objects", first, second, oid))
      scan(blob, window)
    })
    yield* streamBlobs([...blobs], (id, part, last) => {
      blob = id
      take(part.toString("latin1"), last)
    })
    for (const [pointer, path] of stored) yield* scanStored(path, (window) => scan(pointer, window))
  })
