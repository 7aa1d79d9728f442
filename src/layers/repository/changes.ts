import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import type { ChangedFile } from "../../services/repository.ts"
import { gitEnv, gitFailure } from "../git.ts"
import { diffReader } from "./diff-reader.ts"

// Plumbing ignores most of the user's diff settings. The flags undo the rest, and any attribute that would hide text.
const DIFF = [
  ["git", "-c", "core.quotePath=false", "-c", "diff.suppressBlankEmpty=false", "-c", "core.fsmonitor=false"],
  ["diff-tree", "-r", "-z", "--raw", "--patch", "--no-abbrev", "--no-renames", "--indent-heuristic"],
  ["--text", "--no-textconv", "--no-ext-diff", "--ignore-submodules=none", "--end-of-options"],
].flat()

export const readChanges = (
  base: string,
  commit: string,
): Effect.Effect<ReadonlyArray<ChangedFile>, Unavailable, Process | Project> =>
  Effect.gen(function* () {
    const { root, env } = yield* Project
    const reader = diffReader()
    const { code, stderr } = yield* (yield* Process).run({
      argv: [...DIFF, base, commit, "--"],
      cwd: root,
      env: { ...gitEnv(env), GIT_DIFF_OPTS: undefined },
      keepBytes: 4096,
      onStdout: reader.write,
    })
    return code === 0 ? reader.end() : yield* gitFailure("diff-tree", stderr.toString())
  })
