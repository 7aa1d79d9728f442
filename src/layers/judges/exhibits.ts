import { mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { instructsAgents } from "../../domain/judging/instructions.ts"
import type { Piece } from "../../domain/judging/parts.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"
import { type ChangedFile, Repository } from "../../services/repository.ts"
import { cacheDir } from "../cache-dir.ts"
import { onDisk } from "../files.ts"
import { scratchFolder } from "../scratch.ts"

/** A file without a text diff is still named, so that the judge knows what it cannot see. */
export const pieceOf = ({ path, before, after, patch }: ChangedFile): Piece => {
  const how = before === null ? "added" : after === null ? "deleted" : `changed (mode ${before.mode} to ${after.mode})`
  const text = patch === "" ? `[${JSON.stringify(path)} was ${how}. It is binary or empty, and is not shown.]` : patch
  return { name: path, text: text.endsWith("\n") ? text : `${text}\n` }
}

/** A folder with the changed text files as the commit has them. Each is a plain file, even where git has a link. */
export const layOutChanged = (
  commit: string,
  changes: ReadonlyArray<ChangedFile>,
): Effect.Effect<string, Unavailable, Project | Repository | Scope.Scope> =>
  Effect.gen(function* () {
    const project = yield* Project
    const folder = yield* scratchFolder(yield* onDisk(() => cacheDir(project)))
    const repository = yield* Repository
    for (const { path, after, patch } of changes) {
      const content =
        after === null || patch === "" || instructsAgents(path) ? null : yield* repository.readFile(commit, path)
      if (content === null) continue
      const file = join(folder, join("/", path))
      yield* onDisk(() => {
        mkdirSync(dirname(file), { recursive: true })
        writeFileSync(file, content)
      })
    }
    return folder
  })
