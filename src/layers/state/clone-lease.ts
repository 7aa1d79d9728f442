import { mkdirSync, renameSync, rmdirSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { safeName } from "../../domain/names.ts"
import type { Unavailable } from "../../services/errors.ts"
import { ClaimHeld, LeaseLost } from "../../services/lease.ts"
import { entriesIn, errorCode, ifPresent, onDisk } from "../files.ts"
import type { Holders } from "./holder.ts"

const BUSY = ".busy"
const BUSY_WAIT_MS = 10_000
const BUSY_POLL_MS = 20

/** An issue's lease among the processes of one clone. */
export interface CloneLease {
  readonly issue: string
  readonly token: string
  /** Fails once it is another's. */
  readonly renew: Effect.Effect<void, LeaseLost | Unavailable>
  /** Runs a short act only if the lease holds, and makes `force` wait for it. One at a time. */
  readonly during: <A, E>(act: Effect.Effect<A, E>) => Effect.Effect<A, E | LeaseLost | Unavailable>
}

export interface CloneLeases {
  readonly take: (issue: string, force: boolean) => Effect.Effect<CloneLease, ClaimHeld | Unavailable, Scope.Scope>
  /** The token of the claim that may still write for this issue. */
  readonly holder: (issue: string) => string | undefined
}

/** False if the folder that it must remove or replace has something in it. */
const unlessOccupied = (act: () => void): boolean => {
  try {
    act()
    return true
  } catch (cause) {
    if (errorCode(cause) === "ENOTEMPTY" || errorCode(cause) === "EEXIST") return false
    throw cause
  }
}

/**
 * A lease is a folder with one file in it, named for the holder. A rename replaces a folder only if that is empty, and
 * a name is never used twice, so to remove one holder's file and rename our folder in is a compare-and-swap.
 */
export const makeCloneLeases = (root: string, leaseMs: number, holders: Holders): CloneLeases => {
  const folderOf = (issue: string): string => join(root, safeName(issue))

  const isLive = (folder: string, name: string): boolean => {
    const fate = holders.fate(name)
    if (fate !== "unknown") return fate === "alive"
    return Date.now() - (statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) < leaseMs
  }

  const swapIn = (folder: string, token: string, mayEvict: (name: string) => boolean): boolean => {
    const names = entriesIn(folder)
    if (!names.every((name) => mayEvict(name) || !isLive(folder, name))) return false
    for (const name of names) rmSync(join(folder, name), { force: true })
    const draft = join(root, `.${token}`)
    let taken = false
    try {
      mkdirSync(draft, { recursive: true })
      writeFileSync(join(draft, token), "")
      return (taken = unlessOccupied(() => renameSync(draft, folder)))
    } finally {
      if (!taken) rmSync(draft, { recursive: true, force: true })
    }
  }

  const acquire = Effect.fnUntraced(function* (issue: string, token: string, force: boolean) {
    for (let waited = 0; ; waited += BUSY_POLL_MS) {
      const mayEvict = (name: string): boolean => force && (!name.endsWith(BUSY) || waited >= BUSY_WAIT_MS)
      if (yield* onDisk(() => swapIn(folderOf(issue), token, mayEvict))) return
      if (!force) return yield* new ClaimHeld({ issue })
      yield* Effect.sleep(BUSY_POLL_MS)
    }
  })

  const take = Effect.fnUntraced(function* (issue: string, force: boolean) {
    const token = holders.newToken()
    const idle = join(folderOf(issue), token)
    let path = idle
    const release = onDisk(() => {
      rmSync(path, { force: true })
      ifPresent(() => unlessOccupied(() => rmdirSync(folderOf(issue))))
    })
    yield* Effect.acquireRelease(acquire(issue, token, force), () => Effect.ignore(release))
    const onOurFile = (act: () => void): Effect.Effect<void, LeaseLost | Unavailable> =>
      Effect.flatMap(
        onDisk(() => ifPresent(act)),
        (result) => (result === null ? new LeaseLost({ issue }) : Effect.void),
      )
    const renameTo = (next: string): Effect.Effect<void, LeaseLost | Unavailable> =>
      onOurFile(() => {
        renameSync(path, next)
        path = next
      })
    const lease: CloneLease = {
      issue,
      token,
      renew: onOurFile(() => utimesSync(path, new Date(), new Date())),
      during: (act) =>
        Effect.acquireUseRelease(
          renameTo(idle + BUSY),
          () => act,
          () => Effect.ignore(renameTo(idle)),
        ),
    }
    return lease
  })

  return {
    take,
    holder: (issue) =>
      entriesIn(folderOf(issue))
        .find((name) => isLive(folderOf(issue), name))
        ?.replace(BUSY, ""),
  }
}
