import { statSync } from "node:fs"
import { join } from "node:path"
import { chunksOf } from "effect/Array"
import * as Effect from "effect/Effect"
import { captureRef } from "../../domain/dispatch.ts"
import type { IndexEntry } from "../../domain/state/entries.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import type { Process } from "../../services/process.ts"
import { entriesIn, onDisk, writeWhole } from "../files.ts"
import { gitEnv } from "../git.ts"
import { removeTree } from "../remove-tree.ts"
import type { RefMove } from "./plumbing.ts"
import { parseRefs, type Remote } from "./remote.ts"
import type { Store } from "./store.ts"

const DAY_MS = 24 * 60 * 60_000
const RUNS_KEPT = 500
const STANDINGS_KEPT = 1000
const CAPTURE_DAYS = 30
const REFS_PER_PUSH = 200
const LOOSE_SAMPLE = 27

const dispatchesOf = (
  store: Store,
  entries: ReadonlyArray<IndexEntry>,
): Effect.Effect<ReadonlySet<string>, BadInput | Unavailable> =>
  Effect.map(
    store.read(
      entries.map(({ bead }) => bead),
      ({ rounds }) => rounds.map(({ dispatch }) => dispatch.id),
    ),
    (ids) => new Set(ids.flat()),
  )

const modifiedAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0

const keepNewest = (folder: string, count: number, spared?: ReadonlySet<string>): Effect.Effect<void, Unavailable> =>
  onDisk(() => {
    const names = entriesIn(folder).filter((name) => spared?.has(name) !== true)
    if (names.length <= count) return
    const dated = names.map((name) => ({ path: join(folder, name), at: modifiedAt(join(folder, name)) }))
    for (const { path } of dated.sort((a, b) => a.at - b.at).slice(0, -count)) removeTree(path)
  })

/** Drops the briefs and logs of the oldest runs, but none of an open route and none whose report is the deliverable. */
const capRuns = Effect.fnUntraced(function* (store: Store) {
  const folder = join(store.project.storeDir, "runs")
  if ((yield* onDisk(() => entriesIn(folder))).length <= RUNS_KEPT) return
  const needed = (yield* store.index).filter(({ settled, reports }) => !settled || reports)
  yield* keepNewest(folder, RUNS_KEPT, yield* dispatchesOf(store, needed))
})

/** Once a day, drops the capture refs of routes that ended long ago. Published branches are not touched. */
const capCaptures = Effect.fnUntraced(function* (store: Store, remote: Remote | null) {
  const stamp = join(store.project.storeDir, "captures-capped")
  const last = yield* onDisk(() => modifiedAt(stamp))
  if (Math.abs(Date.now() - last) < DAY_MS) return
  const cutoff = new Date(Date.now() - CAPTURE_DAYS * DAY_MS).toISOString()
  const old = (yield* store.index).filter(({ settled, updatedAt }) => settled && updatedAt < cutoff)
  if (old.length === 0) return
  const here = parseRefs(yield* store.git.run(["for-each-ref", "--format=%(objectname)%09%(refname)", captureRef("")]))
  const there = remote === null ? new Map<string, string>() : yield* remote.list(captureRef("*"))
  const spent = new Set<string>()
  // A few at a time, so that years of routes are never in memory together.
  for (const entries of here.size + there.size === 0 ? [] : chunksOf(old, REFS_PER_PUSH)) {
    for (const id of yield* dispatchesOf(store, entries)) spent.add(captureRef(id))
  }
  const removals = (refs: ReadonlyMap<string, string>): ReadonlyArray<RefMove> =>
    [...refs].flatMap(([ref, from]) => (spent.has(ref) ? { ref, from, to: null } : []))
  yield* store.plumbing.move(removals(here))
  // A refused push leaves them for another day.
  for (const moves of chunksOf(removals(there), REFS_PER_PUSH)) yield* remote?.push(moves) ?? Effect.void
  yield* onDisk(() => writeWhole(stamp, ""))
})

/**
 * Checkpoints leave loose objects, and a clone that only we use would never be packed. So we do as `git commit` does,
 * under the user's own settings, once the same sample that git takes says that it may be due.
 */
const collectGarbage = Effect.fnUntraced(function* ({ project }: Store, processes: Process["Type"]) {
  const sample = yield* onDisk(() => entriesIn(join(project.gitDir, "objects/17")))
  if (sample.length <= LOOSE_SAMPLE) return
  const argv = ["git", "-c", "core.hooksPath=/dev/null", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"]
  yield* processes.run({ argv, cwd: project.root, env: gitEnv(project.env) })
})

export const tidy = (
  store: Store,
  remote: Remote | null,
  processes: Process["Type"],
): Effect.Effect<void, BadInput | Unavailable> =>
  Effect.all(
    [
      capRuns(store),
      keepNewest(join(store.project.storeDir, "standing"), STANDINGS_KEPT),
      capCaptures(store, remote),
      collectGarbage(store, processes),
    ],
    { discard: true },
  )
