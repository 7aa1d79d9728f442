import * as Effect from "effect/Effect"
import { runFile } from "../../domain/dispatch.ts"
import { bounded, oneLine, plural } from "../../domain/text.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { TooLarge } from "../../services/workspaces.ts"
import { onDisk, writeWhole } from "../files.ts"
import { readUntrusted } from "../untrusted-files.ts"
import { type Dispatched, type Ended, storeEnded } from "./ended.ts"

const MOST_COPIES = 200
const LARGEST_COPY = 1_000_000
const MAX_NAMES_CHARS = 500
const MAX_EXCESS_CHARS = 900

/** Work with edits inside a submodule is not finished, since its commit lacks them. They are copied out for a person. */
export const mindSubmodules = (
  order: Dispatched,
  ended: Ended,
  path: string,
  edits: ReadonlyArray<string>,
): Effect.Effect<Ended, Unavailable, LocalStore | Project> =>
  Effect.gen(function* () {
    if (edits.length === 0) return ended
    const store = yield* LocalStore
    const folder = runFile(order.dispatch.id, "submodules")
    yield* onDisk(() => {
      for (const name of edits.slice(0, MOST_COPIES)) {
        const file = readUntrusted(path, name, LARGEST_COPY)
        if (file !== null && file.size === file.bytes.length) writeWhole(store.path(`${folder}/${name}`), file.bytes)
      }
    })
    if (ended.ending !== "done") return ended
    const names = bounded(oneLine((yield* Project).redact(edits.join(", "))), MAX_NAMES_CHARS)
    const note = `I changed ${plural(edits.length, "file")} inside a submodule, which no commit here can hold: ${names}. Copies are in .git/school/${folder}. Will you make that change in the submodule's own repository, or should I do without it?`
    const asking = { ...ended, ending: "question" as const, note }
    yield* storeEnded(order, asking)
    return asking
  })

export const isTooLarge = (error: Unavailable): boolean => error instanceof TooLarge

/** Finished work that no commit may hold has failed: waiting would not mend it. Any other ending stands. */
export const mindExcess = (
  order: Dispatched,
  ended: Ended,
  { message }: Unavailable,
): Effect.Effect<Ended, Unavailable, LocalStore | Project> =>
  Effect.gen(function* () {
    const why = bounded(oneLine((yield* Project).redact(message)), MAX_EXCESS_CHARS)
    // Each sweep meets the same crew again.
    if (ended.note.includes(why.split(":")[0] ?? why)) return ended
    const told: Ended =
      ended.ending === "done" ? { ...ended, ending: "failed", note: why } : { ...ended, note: `${ended.note} ${why}` }
    yield* storeEnded(order, told)
    return told
  })
