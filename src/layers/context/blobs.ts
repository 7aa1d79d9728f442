import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import type { Git } from "../../services/git.ts"
import { gitFailure } from "../git.ts"

/** A larger file is data or generated, and is found by its path alone. */
export const MAX_FILE_BYTES = 512 * 1024
const BATCH_BYTES = 4 * 1024 * 1024
// So few are quicker through the shared reader than through a new process.
const FEW = 64
const NOTHING = new Uint8Array()

const textIn = (bytes: Uint8Array): Uint8Array => (bytes.subarray(0, 8000).includes(0) ? NOTHING : bytes)

/** Hands over each blob's text, a few megabytes at a time. One that is binary, too large or absent is empty. */
export const readTexts = (
  git: Git["Type"],
  ids: ReadonlyArray<string>,
  take: (id: string, text: Uint8Array) => void,
): Effect.Effect<void, Unavailable> =>
  Effect.gen(function* () {
    const sizes = yield* git.run(["cat-file", "--buffer", "--batch-check=%(objectsize)"], { stdin: ids.join("\n") })
    const batches: Array<Array<{ readonly id: string; readonly size: number }>> = []
    let room = 0
    sizes.split("\n").forEach((line, place) => {
      const [id = "", size] = [ids[place], /^\d+$/.test(line) ? Number(line) : Infinity]
      if (size > MAX_FILE_BYTES) return take(id, NOTHING)
      if ((room -= size + 1) < 0) {
        batches.push([])
        room = BATCH_BYTES
      }
      batches.at(-1)?.push({ id, size })
    })
    const read = (batch: (typeof batches)[number]): Effect.Effect<void, Unavailable> =>
      Effect.gen(function* () {
        const stdin = batch.map(({ id }) => id).join("\n")
        const { code, stdout, stderr } = yield* git.exec(["cat-file", "--buffer", "--batch="], { stdin })
        if (code !== 0) yield* gitFailure("cat-file", stderr.toString())
        let at = 0
        for (const { id, size } of batch) {
          // Each object is an empty header line, its content, and a newline.
          take(id, textIn(new Uint8Array(stdout.buffer, stdout.byteOffset + at + 1, size)))
          at += size + 2
        }
      })
    const readOne = ({ id }: { readonly id: string }): Effect.Effect<void, Unavailable> =>
      Effect.map(git.object(id), (found) => take(id, textIn(new Uint8Array(found?.content ?? NOTHING))))
    // git unpacks the next batch while we work through this one.
    if (ids.length > FEW) yield* Effect.forEach(batches, read, { concurrency: 2, discard: true })
    else yield* Effect.forEach(batches.flat(), readOne, { concurrency: "unbounded", discard: true })
  })
