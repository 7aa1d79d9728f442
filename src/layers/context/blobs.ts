import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import type { Process } from "../../services/process.ts"
import type { Project } from "../../services/project.ts"
import { streamBlobs } from "../git-stream.ts"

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
    const check = ["cat-file", "--buffer", "--batch-check=%(objectsize)"]
    const sizes = (yield* (yield* Git).run(check, { stdin: ids.join("\n") })).split("\n")
    const fits = (place: number): boolean => Number(sizes[place]) <= MAX_FILE_BYTES
    for (const [place, id] of ids.entries()) if (!fits(place)) take(id, NOTHING)

    const content = Buffer.allocUnsafe(MAX_FILE_BYTES)
    let filled = 0
    yield* streamBlobs(
      ids.filter((_, place) => fits(place)),
      (id, part, last) => {
        filled += part.copy(content, filled)
        if (!last) return
        take(id, textIn(content.subarray(0, filled)))
        filled = 0
      },
    )
  })
