import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Repository } from "../../services/repository.ts"
import type { Prepared } from "../../services/toolchain.ts"
import { type CaptureRequest, Workspaces } from "../../services/workspaces.ts"
import { readUntrusted } from "../untrusted-files.ts"
import { isTooLarge } from "./uncaptured.ts"

const MAX_FORMATTED_BYTES = 5_000_000

/**
 * The captured commit with the formatter's version of the files that it changes. A formatter may rewrite the whole
 * tree, so the result is put together in another checkout. If it fails, the work stays as the agent left it.
 */
export const formatChanged = (
  commit: string,
  capture: CaptureRequest,
  lines: ReadonlyArray<string>,
  prepared: Prepared,
): Effect.Effect<string | null, Unavailable, Repository | Workspaces> =>
  Effect.gen(function* () {
    const repository = yield* Repository
    const workspaces = yield* Workspaces
    for (const line of lines) if ((yield* prepared.shell(line)).code !== 0) return commit
    const overlay = new Map<string, Uint8Array>()
    for (const { path, after } of yield* repository.changes(capture.base, commit)) {
      const formatted = after === null ? null : readUntrusted(capture.path, path, MAX_FORMATTED_BYTES)
      if (formatted === null || formatted.size > formatted.bytes.length) continue
      const captured = yield* repository.readFile(commit, path)
      if (captured !== null && !formatted.bytes.equals(captured)) overlay.set(path, formatted.bytes)
    }
    if (overlay.size === 0) return commit
    const { path } = yield* workspaces.acquire({ commit, purpose: "agent", overlay })
    return yield* Effect.catchIf(workspaces.capture({ ...capture, path, start: commit }), isTooLarge, () =>
      Effect.succeed(commit),
    )
  }).pipe(Effect.scoped)
