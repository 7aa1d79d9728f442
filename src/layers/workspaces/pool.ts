import { randomUUID } from "node:crypto"
import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { entriesIn, errorCode, ifPresent, readIfPresent } from "../files.ts"
import { isAlive, isNearby, selfTag } from "./owner.ts"

/** A route that was cancelled while we were dead never asks for its work. */
const KEEP_ABANDONED_MS = 14 * 24 * 60 * 60 * 1000

/**
 * A workspace's folder holds exactly one token, `free-<commit>` or `busy-<process>`. To claim it is to rename the
 * token that was seen, which only one of several processes can do.
 */
const TOKEN = /^(free|busy)-(.*)$/

interface Seen {
  readonly slot: string
  readonly token: string
  readonly free: boolean
  readonly detail: string
}

const slotsIn = (pool: string): ReadonlyArray<Seen> =>
  entriesIn(pool)
    .filter((name) => /^\d+$/.test(name))
    .flatMap((name) => {
      const slot = join(pool, name)
      const [token, state, detail = ""] =
        entriesIn(slot)
          .map((entry) => TOKEN.exec(entry))
          .find(Boolean) ?? []
      return token === undefined ? [] : [{ slot, token, free: state === "free", detail }]
    })

const mine = (): string => `busy-${selfTag()}`
const isUnused = ({ free, detail }: Seen): boolean => free || !isAlive(detail)
const take = ({ slot, token }: Seen): boolean =>
  ifPresent(() => renameSync(join(slot, token), join(slot, mine()))) !== null

const holdFile = (slot: string): string => join(slot, "held")
const isHeld = (slot: string): boolean =>
  Date.now() - (statSync(holdFile(slot), { throwIfNoEntry: false })?.mtimeMs ?? 0) < KEEP_ABANDONED_MS

/** Keeps the workspace for this dispatch, even after we die. */
export const hold = (slot: string, dispatchId: string): void => writeFileSync(holdFile(slot), dispatchId)
export const letGo = (slot: string): void => rmSync(holdFile(slot), { force: true })

export const release = (slot: string, commit: string): void =>
  renameSync(join(slot, mine()), join(slot, `free-${commit}`))

const create = (pool: string): string => {
  const draft = join(pool, `new-${randomUUID()}`)
  mkdirSync(draft, { recursive: true })
  writeFileSync(join(draft, mine()), "")
  for (let number = 1; ; number++) {
    try {
      renameSync(draft, join(pool, String(number)))
      return join(pool, String(number))
    } catch (cause) {
      if (errorCode(cause) !== "ENOTEMPTY" && errorCode(cause) !== "EEXIST") throw cause
    }
  }
}

/** An unused workspace, at this commit if there is one. The pool grows only when all are in use. */
export const claim = (pool: string, commit: string): string => {
  const seen = slotsIn(pool)
  for (const candidate of [...seen.filter(({ detail }) => detail === commit), ...seen]) {
    if (!isUnused(candidate) || isHeld(candidate.slot) || !take(candidate)) continue
    // Another process may have used it and held it between our look and our claim.
    if (isHeld(candidate.slot)) release(candidate.slot, "")
    else {
      letGo(candidate.slot)
      return candidate.slot
    }
  }
  return create(pool)
}

/** The caller holds the route's lease, so an owner that we cannot see has lost it. */
export const claimHeld = (pool: string, dispatchId: string): string | null =>
  slotsIn(pool).find(
    (seen) =>
      readIfPresent(holdFile(seen.slot))?.toString() === dispatchId &&
      (isUnused(seen) || !isNearby(seen.detail)) &&
      take(seen),
  )?.slot ?? null
