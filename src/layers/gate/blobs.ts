import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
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

/** Shows each of these blobs as text, window by window, in flat memory. Without its zero bytes, UTF-16 reads as text too. */
export const scanBlobs = (
  blobs: ReadonlySet<string>,
  scan: (blob: string, window: Window) => void,
): Effect.Effect<void, Unavailable, Process | Project> =>
  Effect.gen(function* () {
    if (blobs.size === 0) return
    const { root, env } = yield* Project
    let [pending, blob, left, scanned] = ["", "", 0, 0]
    // `git cat-file --batch` prints a line with the id, the type and the size, then the content and a line end.
    const onStdout = (chunk: Buffer): void => {
      for (let rest = chunk.toString("latin1"); rest !== "";) {
        const inHeader = left === 0
        const taken = rest.slice(0, inHeader ? rest.indexOf("\n") + 1 || undefined : left)
        rest = rest.slice(taken.length)
        pending += taken.replaceAll("\0", "")
        if (!inHeader) {
          left -= taken.length
          const windows = [...windowsOf(pending)]
          pending = left === 0 ? "" : (windows.pop()?.text ?? "")
          for (const window of windows) scan(blob, window)
          if (left === 0) scanned++
        } else if (pending.endsWith("\n")) {
          const [id = "", , size = -1] = pending.split(" ")
          ;[pending, blob, left] = ["", id, Number(size) + 1]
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
  })
