import { uptime } from "node:os"
import { type Holders, makeHolders } from "../state/holder.ts"

const LONGEST_RUN_MS = 3 * 24 * 60 * 60 * 1000

let self: { holders: Holders; tag: string } | undefined

const identity = (): NonNullable<typeof self> => {
  if (self !== undefined) return self
  const holders = makeHolders()
  return (self = { holders, tag: `${holders.newToken()}-${Date.now()}`.replaceAll("-", ".") })
}

/** Names this process in a file's name. It has no `-`. */
export const selfTag = (): string => identity().tag

/** Whether its pid means anything here. It does not after a reboot, or in another container that shares the folder. */
export const isNearby = (tag: string): boolean => tag.startsWith(`${identity().holders.machine}.`)

/** A process that we cannot see counts as alive for three days, unless it began before this machine booted. */
export const isAlive = (tag: string): boolean =>
  isNearby(tag)
    ? identity().holders.fate(tag.replaceAll(".", "-")) !== "dead"
    : Date.now() - Number(tag.split(".").at(-1)) < Math.min(uptime() * 1000, LONGEST_RUN_MS)
