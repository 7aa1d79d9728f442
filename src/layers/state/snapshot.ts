import * as Effect from "effect/Effect"
import type { IndexEntry } from "../../domain/state/entries.ts"
import { FORMAT, FORMAT_VERSION, INDEX, journalPath, STATE_BRANCH } from "../../domain/state/layout.ts"
import { jsonIn, parseSegments, type Segment } from "../../domain/state/segments.ts"
import { BadInput, Unavailable } from "../../services/errors.ts"
import type { Git, GitObject } from "../../services/git.ts"

/** How many objects are asked of git before the first has been answered. */
export const READ_AHEAD = 64

/** The state branch at one commit. Paths are under `data/`. */
export interface Snapshot {
  /** Null before the first checkpoint. */
  readonly commit: string | null
  readonly text: (path: string) => Effect.Effect<string | null, Unavailable>
  /** Every file under a folder, at any depth. */
  readonly paths: (folder: string) => Effect.Effect<ReadonlyArray<string>, Unavailable>
  readonly segments: (issue: string) => Effect.Effect<ReadonlyArray<Segment>, Unavailable>
  readonly shard: (path: string) => Effect.Effect<ReadonlyArray<IndexEntry>, Unavailable>
  readonly index: Effect.Effect<ReadonlyArray<IndexEntry>, Unavailable>
}

type Tree = ReadonlyMap<string, { readonly id: string; readonly isFolder: boolean }>

const parseTree = ({ id, content }: GitObject): Tree => {
  const tree = new Map<string, { id: string; isFolder: boolean }>()
  for (let at = 0; at < content.length;) {
    const space = content.indexOf(32, at)
    const nul = content.indexOf(0, space)
    const end = nul + 1 + id.length / 2
    const isFolder = content.toString("latin1", at, space) === "40000"
    tree.set(content.toString("utf8", space + 1, nul), { id: content.toString("hex", nul + 1, end), isFolder })
    at = end
  }
  return tree
}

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

  const object = (id: string, path: string): Effect.Effect<GitObject, Unavailable> =>
    Effect.flatMap(git.object(id), (found) => (found === null ? damaged(path) : Effect.succeed(found)))

  const open = (commit: string | null): Snapshot => {
    const trees = new Map<string, Tree>()
    let index: ReadonlyArray<IndexEntry> | undefined

    const idOf = (path: string): Effect.Effect<string | undefined, Unavailable> => {
      if (path === "") return Effect.succeed(commit === null ? undefined : `${commit}^{tree}`)
      const slash = path.lastIndexOf("/")
      return Effect.map(treeAt(path.slice(0, Math.max(slash, 0))), (tree) => tree.get(path.slice(slash + 1))?.id)
    }
    const objectAt = (path: string): Effect.Effect<GitObject | null, Unavailable> =>
      Effect.flatMap(idOf(path), (id) => (id === undefined ? Effect.succeed(null) : object(id, path)))
    const treeAt = (path: string): Effect.Effect<Tree, Unavailable> => {
      const known = trees.get(path)
      if (known !== undefined) return Effect.succeed(known)
      return Effect.map(objectAt(path), (found) => {
        const tree = trees.get(path) ?? (found?.type === "tree" ? parseTree(found) : new Map())
        trees.set(path, tree)
        return tree
      })
    }

    const text: Snapshot["text"] = (path) =>
      Effect.map(
        Effect.suspend(() => objectAt(`data/${path}`)),
        (found) => (found?.type === "blob" ? found.content.toString() : null),
      )
    const paths: Snapshot["paths"] = (folder) =>
      Effect.flatMap(treeAt(`data/${folder}`), (tree) =>
        Effect.forEach(tree, ([name, { isFolder }]) =>
          isFolder ? paths(`${folder}/${name}`) : Effect.succeed([`${folder}/${name}`]),
        ),
      ).pipe(Effect.map((lists) => lists.flat()))
    const shard: Snapshot["shard"] = Effect.fnUntraced(function* (path) {
      const id = yield* idOf(`data/${path}`)
      if (id === undefined) return []
      const known = shards.get(path)
      if (known?.id === id) return known.entries
      const entries = jsonIn((yield* object(id, `data/${path}`)).content.toString())
      if (!Array.isArray(entries)) return yield* damaged(`data/${path}`)
      shards.set(path, { id, entries })
      return entries as ReadonlyArray<IndexEntry>
    })

    return {
      commit,
      text,
      paths,
      shard,
      segments: (issue) => Effect.map(text(journalPath(issue)), (lines) => parseSegments(lines ?? "").segments),
      index: Effect.gen(function* () {
        return (index ??= (yield* Effect.forEach(yield* paths(INDEX), shard, { concurrency: READ_AHEAD })).flat())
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
