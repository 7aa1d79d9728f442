import { lstatSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { SUBMODULE } from "../../domain/git-modes.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"
import type { CaptureRequest } from "../../services/workspaces.ts"
import { onDisk } from "../files.ts"
import { gitFailure } from "../git.ts"
import { readSettings } from "../git-settings.ts"
import { scratchFolder } from "../scratch.ts"
import { agentsGitDir, stagedIn } from "./agents-git.ts"
import type { Source } from "./capture.ts"
import { FILTER, type PrivateGit, type Setting, usersCheckoutSettings } from "./private-git.ts"
import { type Drift, type Locate, locator, namesIn, type Raw, under } from "./survey.ts"

interface Entry {
  readonly mode: string
  readonly blob: string
  readonly path: Raw
}

/** With no survey to go by, every tracked file that is still there may have changed. */
const driftOf = (at: Locate, entries: ReadonlyArray<Entry>, skipped: ReadonlySet<Raw>): Drift => {
  const missing = new Map(entries.map(({ path, mode }) => [path, mode]))
  const folders = new Set(
    entries.flatMap(({ path }) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))),
  )
  const changed: Array<Raw> = []
  const added: Array<Raw> = []
  const visit = (folder: Raw): void => {
    for (const path of namesIn(at, folder).map((name) => under(folder, name))) {
      const stats = lstatSync(at(path))
      if (missing.get(path) === SUBMODULE && stats.isDirectory()) missing.delete(path)
      else if (folders.has(path) && stats.isDirectory()) visit(path)
      else if ((stats.isFile() || stats.isSymbolicLink()) && missing.delete(path)) changed.push(path)
      else added.push(path)
    }
  }
  visit("")
  return { changed, added, gone: [...missing.keys()].filter((path) => !skipped.has(path)) }
}

/** A crew shares the user's git config and could add a filter to it. Only those that the project already used run. */
const withoutNewFilters = (entries: ReadonlyArray<Entry>): Effect.Effect<ReadonlyArray<Setting>, Unavailable, Git> =>
  Effect.gen(function* () {
    const git = yield* Git
    const files = entries.filter(({ path }) => /(?:^|\/)\.gitattributes$/.test(path))
    const texts = yield* Effect.forEach(files, ({ blob }) => git.object(blob))
    const used = new Set(texts.flatMap((text) => text?.content.toString().match(/(?<=\sfilter=)\S+/g) ?? []))
    return [...(yield* readSettings).keys()].flatMap((key): ReadonlyArray<Setting> => {
      const name = FILTER.exec(key)?.[1]
      return name === undefined || used.has(name)
        ? []
        : [
            [key, ""],
            [`filter.${name}.required`, "false"],
          ]
    })
  })

/** A worktree that the user's own git wrote, with their line ends, sparse patterns and local ignores. */
export const foreignSource = (
  ours: PrivateGit,
  { path, start }: CaptureRequest,
): Effect.Effect<Source, Unavailable, Git | Project | Scope.Scope> =>
  Effect.gen(function* () {
    const git = yield* Git
    const { gitDir, storeDir } = yield* Project
    const scratch = yield* scratchFolder(storeDir)
    const listed = yield* git.exec(["ls-tree", "-r", "-z", "--full-tree", start])
    if (listed.code !== 0) return yield* gitFailure("ls-tree", listed.stderr.toString())
    const rows = listed.stdout.toString("latin1").matchAll(/(\d+) \w+ (\w+)\t([^\0]+)/g)
    const entries = Array.from(rows, ([, mode = "", blob = "", name = ""]) => ({ mode, blob, path: name }))
    const aim = ours.on(path, join(scratch, "index"), [
      ...usersCheckoutSettings(ours),
      // A crew lists its own files there.
      ["core.excludesFile", join(gitDir, "info", "exclude")],
      ...(yield* withoutNewFilters(entries)),
    ])
    const staged = yield* stagedIn(agentsGitDir(path), aim)
    const skipped = new Set(staged.flatMap((entry) => (entry.skipped ? [entry.path] : [])))
    const drift = yield* onDisk(() => driftOf(locator(path), entries, skipped))
    yield* git.run(["read-tree", start], aim)
    return { drift, aim }
  })
