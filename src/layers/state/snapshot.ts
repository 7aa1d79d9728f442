import { zip } from "effect/Array"
import * as Effect from "effect/Effect"
import { jsonIn } from "../../domain/json.ts"
import type { IndexEntry } from "../../domain/state/entries.ts"
import { FORMAT, FORMAT_VERSION, INDEX, journalPath, STATE_BRANCH } from "../../domain/state/layout.ts"
import { parseSegments, type Segment } from "../../domain/state/segments.ts"
import { folderOf, nameOf } from "../../domain/toolchain/tree.ts"
import { BadInput, Unavailable } from "../../services/errors.ts"
import type { Git, GitObject } from "../../services/git.ts"
import { parseTree, type Tree } from "../git-trees.ts"

/** The state branch at one commit. Paths are under `data/`. */
export interface Snapshot {
  /** Null before the first checkpoint. */
  readonly commit: string | null
  readonly text: (path: string) => Reading<string | null>
  /** Many files at once. One that is absent is empty. */
  readonly contents: (paths: ReadonlyArray<string>) => Reading<ReadonlyArray<Buffer>>
  /** Every file under a folder, at any depth. */
  readonly paths: (folder: string) => Reading<ReadonlyArray<string>>
  readonly segments: (issue: string) => Reading<ReadonlyArray<Segment>>
  readonly shard: (path: string) => Reading<ReadonlyArray<IndexEntry>>
  readonly index: Reading<ReadonlyArray<IndexEntry>>
}

type Reading<A> = Effect.Effect<A, Unavailable>

const inData = (path: string): string => `data/${path}`

const damaged = (path: string): Unavailable =>
  new Unavailable({
    service: "state",
    problem: `${path} on the branch ${STATE_BRANCH} cannot be read.`,
    fix: `Revert the commit that changed it (\`git log ${STATE_BRANCH} -- ${path}\`), or run \`git fsck\`.`,
  })

const checkFormat = (text: string | null): Effect.Effect<void, BadInput> => {
  const { version } = (jsonIn(text ?? "") ?? {}) as { version?: unknown }
  if (typeof version !== "number") {
    return new BadInput({
      problem: `The branch ${STATE_BRANCH} has no format version in data/${FORMAT}, so it is not school's state.`,
      fix: "Give that branch another name and run the command again.",
    })
  }
  return version <= FORMAT_VERSION
    ? Effect.void
    : new BadInput({
        problem: `The branch ${STATE_BRANCH} has the newer format ${version}; this release reads up to ${FORMAT_VERSION}.`,
        fix: "Upgrade with `npm install -g school-core@latest`.",
      })
}

/** Opens commits of the state branch. The parts of the index that two of them share are parsed once. */
export const makeSnapshots = (
  git: Git["Type"],
): ((commit: string | null) => Effect.Effect<Snapshot, BadInput | Unavailable>) => {
  const shards = new Map<string, { readonly id: string; readonly entries: ReadonlyArray<IndexEntry> }>()
  let last: Snapshot | undefined

  const open = (commit: string | null): Snapshot => {
    const trees = new Map<string, Tree>()
    let index: ReadonlyArray<IndexEntry> | undefined

    /** Only once the tree that holds it is loaded. */
    const idOf = (path: string): string | undefined => {
      if (path === "") return commit === null ? undefined : `${commit}^{tree}`
      return trees.get(folderOf(path))?.get(nameOf(path))?.id
    }
    /** Undefined for one that the commit lacks. */
    const objectsAt = (paths: ReadonlyArray<string>): Reading<ReadonlyArray<GitObject | undefined>> =>
      Effect.gen(function* () {
        yield* loadTrees(paths.filter((path) => path !== "").map(folderOf))
        const ids = paths.map(idOf)
        const objects = (yield* git.objects(ids.filter((id) => id !== undefined))).values()
        const found = ids.map((id) => (id === undefined ? undefined : objects.next().value))
        const lost = paths[found.indexOf(null)]
        return lost === undefined ? (found as ReadonlyArray<GitObject | undefined>) : yield* damaged(lost)
      })
    const loadTrees = (folders: ReadonlyArray<string>): Reading<void> => {
      const unknown = [...new Set(folders)].filter((folder) => !trees.has(folder))
      if (unknown.length === 0) return Effect.void
      return Effect.map(objectsAt(unknown), (found) => {
        unknown.forEach((folder, at) => trees.set(folder, parseTree(found[at])))
      })
    }

    const blobs = (paths: ReadonlyArray<string>): Reading<ReadonlyArray<Buffer | null>> =>
      Effect.map(objectsAt(paths.map(inData)), (found) =>
        found.map((object) => (object?.type === "blob" ? object.content : null)),
      )
    const text: Snapshot["text"] = (path) => Effect.map(blobs([path]), ([blob]) => blob?.toString() ?? null)

    const pathsUnder = Effect.fnUntraced(function* (root: string) {
      const files: Array<string> = []
      for (let folders = [root]; folders.length > 0;) {
        yield* loadTrees(folders.map(inData))
        const deeper: Array<string> = []
        for (const folder of folders) {
          for (const [name, { isFolder }] of trees.get(inData(folder)) ?? [])
            (isFolder ? deeper : files).push(`${folder}/${name}`)
        }
        folders = deeper
      }
      return files as ReadonlyArray<string>
    })

    const rowsIn = Effect.fnUntraced(function* (paths: ReadonlyArray<string>) {
      const whole = paths.map(inData)
      yield* loadTrees(whole.map(folderOf))
      const known = new Map(whole.map((path) => [path, shards.get(path)]))
      const stale = whole.filter((path) => known.get(path)?.id !== idOf(path))
      for (const path of stale) known.delete(path)
      for (const [path, object] of zip(stale, yield* objectsAt(stale))) {
        if (object === undefined) continue
        const { id, content } = object
        const entries = jsonIn(content.toString())
        if (!Array.isArray(entries)) return yield* damaged(path)
        for (const kept of [known, shards]) kept.set(path, { id, entries })
      }
      return whole.flatMap((path) => known.get(path)?.entries ?? []) as ReadonlyArray<IndexEntry>
    })

    return {
      commit,
      text,
      contents: (paths) => Effect.map(blobs(paths), (found) => found.map((blob) => blob ?? Buffer.alloc(0))),
      paths: pathsUnder,
      shard: (path) => rowsIn([path]),
      segments: (issue) => Effect.map(text(journalPath(issue)), (lines) => parseSegments(lines ?? "").segments),
      index: Effect.gen(function* () {
        return (index ??= yield* rowsIn(yield* pathsUnder(INDEX)))
      }),
    }
  }

  return Effect.fnUntraced(function* (commit) {
    if (last?.commit === commit) return last
    const snapshot = open(commit)
    if (commit !== null) yield* checkFormat(yield* snapshot.text(FORMAT))
    return (last = snapshot)
  })
}
