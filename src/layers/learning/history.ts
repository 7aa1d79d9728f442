import * as Effect from "effect/Effect"
import type { FileClass } from "../../domain/gate/paths.ts"
import { bounded } from "../../domain/text.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { History, PastCommit } from "../../services/examiner.ts"
import { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"

// A larger commit is a release or a sweep, which no message describes well enough to redo.
const MAX_FILES = 20
const MAX_TITLE_CHARS = 300
const MAX_BODY_CHARS = 8000

/** Of the last `depth` commits that are not merges, those that change both source and tests. */
export const mineHistory = (
  tip: string,
  depth: number,
  classOf: (path: string) => FileClass,
): Effect.Effect<History<PastCommit & { readonly paths: ReadonlyArray<string> }>, Unavailable, Git | Project> =>
  Effect.gen(function* () {
    const git = yield* Git
    const { redact } = yield* Project
    // Plumbing, since the user's settings can change what `git log` prints.
    const ids = yield* git.run(["rev-list", "--no-merges", `--max-count=${depth}`, tip, "--"])
    const listed = yield* git.run(
      [
        "diff-tree",
        "--stdin",
        "-r",
        "-z",
        "--no-renames",
        "--name-only",
        "--encoding=UTF-8",
        "--format=%x00%H%x00%P%x00%s%x00.%b",
      ],
      { stdin: `${ids}\n` },
    )
    const rows = listed.matchAll(/\0(\w+)\0(\w+)\0([^\0]*)\0\.([^\0]*)\0\n((?:[^\0]+\0)+)/g)
    const commits = Array.from(rows).flatMap(([, commit = "", base = "", title = "", body = "", names = ""]) => {
      const paths = names.slice(0, -1).split("\0", MAX_FILES + 1)
      const classes = paths.length > MAX_FILES ? [] : paths.map(classOf)
      if (!classes.includes("source") || !classes.includes("test")) return []
      const message = { title: bounded(redact(title), MAX_TITLE_CHARS), body: bounded(redact(body), MAX_BODY_CHARS) }
      return [{ commit, base, ...message, paths }]
    })
    return { read: ids.split("\n").length, commits }
  })
