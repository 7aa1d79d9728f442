import { relative } from "node:path"
import * as Effect from "effect/Effect"
import { decodeLossy } from "../domain/text.ts"
import { readUntrusted } from "../layers/untrusted-files.ts"
import { LocalStore } from "../services/local-store.ts"
import { Project } from "../services/project.ts"

const SHOWN = 200_000
// More is read than is shown, so that a secret which lies across the cut is whole when it is redacted.
const MARGIN = 32_000
const CUT = "[cut: the rest is not shown]"

/** One end of a long text, redacted. */
export const shownPart = (text: string, end: "head" | "tail", redact: (text: string) => string): string => {
  if (text.length <= SHOWN) return redact(text)
  const clean = redact(end === "head" ? text.slice(0, SHOWN + MARGIN) : text.slice(-SHOWN - MARGIN))
  const spare = Math.min(text.length - SHOWN, MARGIN)
  return end === "head" ? `${clean.slice(0, -spare)}\n${CUT}` : `${CUT}\n${clean.slice(spare)}`
}

/** A report or a log in the local store, or null if this runner does not have it. */
export const localText = (
  ref: string,
  end: "head" | "tail",
): Effect.Effect<string | null, never, LocalStore | Project> =>
  Effect.gen(function* () {
    const { storeDir, redact } = yield* Project
    // A character takes up to four bytes, so a file that was not read whole is always cut by `shownPart`.
    const file = readUntrusted(storeDir, relative(storeDir, (yield* LocalStore).path(ref)), 4 * (SHOWN + MARGIN), end)
    return file && shownPart(decodeLossy(file.bytes), end, redact)
  })
