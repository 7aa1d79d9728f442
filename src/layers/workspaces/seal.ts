import * as Effect from "effect/Effect"
import { bounded } from "../../domain/text.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import type { CaptureRequest } from "../../services/workspaces.ts"
import { gitEnv, gitFailure } from "../git.ts"
import { nulSeparated } from "./new-files.ts"
import type { Aim, PrivateGit } from "./private-git.ts"
import type { Raw } from "./survey.ts"

// One shell runs all four: starting a process from Node costs more than any of these commands does.
const SEAL = `
base=$1 ref=$2 message=$3; shift 3
git update-index --add --replace -z --stdin
tree=$(git write-tree --missing-ok)
[ "$tree" != "$base" ] || exit 0
commit=$(git commit-tree --no-gpg-sign -m "$message" "$@" "$tree")
GIT_DIR=$SCHOOL_GIT_DIR git update-ref "$ref" "$commit"
echo "$commit"`

/** Within the size of one argument, at three bytes for each character. */
const LONGEST_MESSAGE = 40_000

interface Sealing {
  readonly aim: Aim
  /** Files to stage first. */
  readonly paths: ReadonlyArray<Raw>
  readonly baseTree: string
}

/** Commits the index and keeps the commit under the request's ref. Null if it holds just what the base does. */
export const seal = (
  ours: PrivateGit,
  { ref, message, parents }: CaptureRequest,
  { aim, paths, baseTree }: Sealing,
): Effect.Effect<string | null, Unavailable, Process | Project> =>
  Effect.gen(function* () {
    const text = bounded(message.replaceAll("\0", ""), LONGEST_MESSAGE)
    const { code, stdout, stderr } = yield* (yield* Process).run({
      argv: ["/bin/sh", "-ec", SEAL, "sh", baseTree, ref, text, ...parents.flatMap((parent) => ["-p", parent])],
      cwd: aim.cwd,
      env: { ...gitEnv((yield* Project).env), ...aim.env, ...ours.identity.env },
      stdin: nulSeparated(paths),
    })
    return code === 0 ? stdout.toString().trim() || null : yield* gitFailure("commit", stderr.toString())
  })
