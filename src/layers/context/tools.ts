import * as Effect from "effect/Effect"
import { isNetworkVariable } from "../../domain/network.ts"
import { decodeLossy } from "../../domain/text.ts"
import type { Unavailable } from "../../services/errors.ts"
import { type Env, Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { findProgram } from "../agents/program.ts"
import { MAX_FILE_BYTES } from "./blobs.ts"

const PASSED_ON = /^(?:PATH|HOME|USER|LANG|LC_\w+|TMPDIR|XDG_\w+|\w+_(?:HOME|ROOT)|GO(?:ROOT|PATH)|COCOINDEX_\w+)$/i

/** ccc and Serena see no token of ours. */
export const toolEnv = (env: Env): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => PASSED_ON.test(name) || isNetworkVariable(name)))

/** Looks once, on first use. */
export const findTool = (name: string): Effect.Effect<Effect.Effect<string | null>, never, Project> =>
  Effect.flatMap(Project, ({ env }) => Effect.cached(Effect.sync(() => findProgram(name, env["PATH"]) ?? null)))

/** A file's redacted lines at a commit; null if it is not there. A tool says where to look, and this says what is there. */
export const linesAt = (
  commit: string,
  path: string,
): Effect.Effect<ReadonlyArray<string> | null, Unavailable, Repository | Project> =>
  Effect.gen(function* () {
    const bytes = yield* (yield* Repository).readFile(commit, path)
    if (bytes === null) return null
    if (bytes.length > MAX_FILE_BYTES || bytes.includes(0)) return ["(too large, or not text)"]
    return (yield* Project).redact(decodeLossy(bytes)).split(/\r?\n/)
  })
