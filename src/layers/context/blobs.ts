import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { gitEnv, gitFailure } from "../git.ts"

/** A larger file is data or generated, and is found by its path alone. */
export const MAX_FILE_BYTES = 512 * 1024
const NOTHING = new Uint8Array()

// Never a Buffer: `termsOf` is much slower once it has met two kinds of array.
const textIn = (bytes: Buffer): Uint8Array =>
  bytes.subarray(0, 8000).includes(0) ? NOTHING : new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length)

/** Hands over each blob's text as git unpacks it. One that is binary, too large or absent is empty. */
export const readTexts = (
  ids: ReadonlyArray<string>,
  take: (id: string, text: Uint8Array) => void,
): Effect.Effect<void, Unavailable, Git | Process | Project> =>
  Effect.gen(function* () {
    const { root, env } = yield* Project
    const check = ["cat-file", "--buffer", "--batch-check=%(objectsize)"]
    const sizes = (yield* (yield* Git).run(check, { stdin: ids.join("\n") })).split("\n")
    const blobs = ids.map((id, place) => ({ id, size: Number(sizes[place]) }))
    const wanted = blobs.filter(({ size }) => size <= MAX_FILE_BYTES)
    for (const { id, size } of blobs) if (!(size <= MAX_FILE_BYTES)) take(id, NOTHING)

    // Each object is an empty header line, its content, and a newline.
    const object = Buffer.allocUnsafe(MAX_FILE_BYTES + 2)
    let [next, filled] = [0, 0]
    const onStdout = (chunk: Buffer): void => {
      for (let at = 0, blob = wanted[next]; at < chunk.length && blob !== undefined; blob = wanted[next]) {
        const copied = chunk.copy(object, filled, at, at + blob.size + 2 - filled)
        at += copied
        if ((filled += copied) < blob.size + 2) return
        take(blob.id, textIn(object.subarray(1, 1 + blob.size)))
        filled = 0
        next++
      }
    }
    const { code, stderr } = yield* (yield* Process).run({
      argv: ["git", "cat-file", "--buffer", "--batch="],
      cwd: root,
      env: gitEnv(env),
      stdin: wanted.map(({ id }) => id).join("\n"),
      keepBytes: 4096,
      onStdout,
    })
    if (code !== 0) yield* gitFailure("cat-file", stderr.toString())
  })
