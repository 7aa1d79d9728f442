import * as Effect from "effect/Effect"
import type { Unavailable } from "../services/errors.ts"
import { Process } from "../services/process.ts"
import { Project } from "../services/project.ts"
import { gitEnv, gitFailure } from "./git.ts"

/** Hands over blobs in parts as git unpacks them, so that none is held whole. It fails if one is missing. */
export const streamBlobs = (
  ids: ReadonlyArray<string>,
  take: (id: string, part: Buffer, last: boolean) => void,
): Effect.Effect<void, Unavailable, Process | Project> =>
  Effect.gen(function* () {
    if (ids.length === 0) return
    const { root, env } = yield* Project
    let [header, id, left, whole] = ["", "", 0, 0]
    // Each blob is a line with its id, type and size, then its content and a line end.
    const onStdout = (chunk: Buffer): void => {
      for (let at = 0; at < chunk.length;) {
        const end = left === 0 ? chunk.indexOf(10, at) + 1 || chunk.length : Math.min(at + left, chunk.length)
        if (left > 0) {
          const last = (left -= end - at) === 0
          take(id, chunk.subarray(at, last ? end - 1 : end), last)
          if (last) whole++
        } else if ((header += chunk.toString("latin1", at, end)).endsWith("\n")) {
          const [name = "", , size = -1] = header.split(" ")
          ;[header, id, left] = ["", name, Number(size) + 1]
        }
        at = end
      }
    }
    const { stderr } = yield* (yield* Process).run({
      argv: ["git", "cat-file", "--batch", "--buffer"],
      cwd: root,
      env: gitEnv(env),
      stdin: `${ids.join("\n")}\n`,
      keepBytes: 4096,
      onStdout,
    })
    if (whole < ids.length) yield* gitFailure("cat-file", stderr.toString() || "a file of the commit is missing")
  })
