import { randomBytes } from "node:crypto"
import { existsSync, lstatSync, mkdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Unavailable } from "../../services/errors.ts"
import { entriesIn, ifPresent, onDisk, readIfPresent, writeWhole } from "../files.ts"
import { removeTree } from "../remove-tree.ts"
import { scratchFolder } from "../scratch.ts"
import { isAlive, selfTag } from "../workspaces/owner.ts"
import { filesUnder } from "./checkout-tree.ts"

const MOST_ENTRIES = 12
const MOST_BYTES = 8 * 2 ** 30

const ownName = (): string => `${selfTag()}-${randomBytes(6).toString("hex")}`
const ownerIsAlive = (name: string): boolean => isAlive(name.split("-")[0] ?? "")
const sizeOf = (folder: string): number =>
  filesUnder(folder, () => false).reduce((sum, path) => sum + lstatSync(join(folder, path)).size, 0)

export interface Cache {
  /** An empty folder until the scope closes. */
  readonly scratch: Effect.Effect<string, Unavailable, Scope.Scope>
  /** The folder that `fill` made for this key, here or in another process. It stays until the scope closes. */
  readonly entry: <E, R>(
    key: string,
    fill: (folder: string) => Effect.Effect<void, E, R>,
  ) => Effect.Effect<string, E | Unavailable, R | Scope.Scope>
}

/**
 * An entry is filled where it will stay, since a virtual environment cannot be moved, and counts once its `ready`
 * file is written. So no process waits for another, and one that dies leaves nothing that looks finished.
 */
export const makeCache = (root: string): Cache => {
  const entries = join(root, "setup")
  const ready = (name: string): string => join(entries, name, "ready")
  const holders = (name: string): string => join(entries, name, "holders")
  const isHeld = (name: string): boolean => entriesIn(holders(name)).some(ownerIsAlive)
  const turns = new Map<string, Effect.Semaphore>()

  const hold = (name: string): Effect.Effect<string, Unavailable, Scope.Scope> =>
    Effect.acquireRelease(
      onDisk(() => {
        const holder = join(holders(name), ownName())
        mkdirSync(holders(name), { recursive: true, mode: 0o700 })
        writeFileSync(holder, "")
        return holder
      }),
      (holder) => Effect.ignore(onDisk(() => rmSync(holder, { force: true }))),
    )

  /** The least recently used go first. A holder announces itself before it looks for `ready`; here it is the reverse. */
  const evict = (): void => {
    const usedAt = (name: string): number => statSync(ready(name), { throwIfNoEntry: false })?.mtimeMs ?? 0
    const listed = entriesIn(entries).map((name) => ({ name, used: usedAt(name) }))
    let bytes = 0
    for (const [rank, { name, used }] of listed.toSorted((a, b) => b.used - a.used).entries()) {
      bytes += Number(readIfPresent(ready(name))?.toString() ?? 0)
      const kept = used === 0 ? ownerIsAlive(name.split("_")[1] ?? "") : rank < MOST_ENTRIES && bytes <= MOST_BYTES
      if (kept || isHeld(name)) continue
      rmSync(ready(name), { force: true })
      if (!isHeld(name)) removeTree(join(entries, name))
    }
  }

  const entry: Cache["entry"] = (key, fill) =>
    Effect.gen(function* () {
      const isReady = (name: string): boolean => name.startsWith(`${key}_`) && existsSync(ready(name))
      const found = yield* onDisk(() => entriesIn(entries).find(isReady))
      if (found !== undefined) {
        yield* hold(found)
        const touch = (): boolean => ifPresent(() => utimesSync(ready(found), new Date(), new Date())) !== null
        if (yield* onDisk(touch)) return join(entries, found, "content")
      }
      const name = `${key}_${ownName()}`
      const content = join(entries, name, "content")
      yield* hold(name)
      yield* onDisk(() => mkdirSync(content)).pipe(
        Effect.zipRight(fill(content)),
        Effect.zipRight(onDisk(() => writeWhole(ready(name), String(sizeOf(content))))),
        Effect.onError(() => Effect.ignore(onDisk(() => removeTree(join(entries, name))))),
      )
      yield* Effect.ignore(onDisk(evict))
      return content
    })

  return {
    entry: (key, fill) => {
      const turn = turns.get(key) ?? Effect.unsafeMakeSemaphore(1)
      turns.set(key, turn)
      return turn.withPermits(1)(entry(key, fill))
    },
    scratch: scratchFolder(root),
  }
}
