import { createHash, randomBytes } from "node:crypto"
import { readFileSync, readlinkSync } from "node:fs"
import { hostname, networkInterfaces } from "node:os"
import * as Effect from "effect/Effect"
import { errorCode, ifPresent } from "../files.ts"

interface Stat {
  readonly pid: number
  readonly zombie: boolean
  /** In ticks since boot. With the pid it names one process, however often the pid is reused. */
  readonly started: string
}

/** Null where there is no `/proc`, or it hides the process. */
const statOf = (pid: number | "self"): Stat | null => {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "latin1")
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ")
    return { pid: Number.parseInt(stat), zombie: fields[0] === "Z", started: fields[19] ?? "0" }
  } catch {
    return null
  }
}

export const randomId = (): string => randomBytes(6).toString("hex")

/** What two processes have in common exactly when a pid means the same to both. */
const pidSpace = (self: Stat | null): unknown => {
  if (self === null) return [hostname(), Object.values(networkInterfaces()).flatMap((list) => list?.[0]?.mac ?? [])]
  // This `/proc` belongs to another namespace, so it says nothing about our pids.
  if (self.pid !== process.pid) return randomId()
  const namespaces = ["pid", "time"].map((kind) => ifPresent(() => readlinkSync(`/proc/self/ns/${kind}`)))
  return [ifPresent(() => readFileSync("/proc/sys/kernel/random/boot_id", "latin1")) ?? hostname(), namespaces]
}

/** Makes and reads the tokens that name a claim's holder: `<machine>-<pid>-<start>-<runner>-<claim>`. */
export interface Holders {
  /** A hash, which tells nothing about the machine. */
  readonly machine: string
  readonly newToken: () => string
  readonly isOurs: (token: string) => boolean
  /** `unknown` for another machine, boot or container, and where a pid may have been reused. */
  readonly fate: (token: string) => "alive" | "dead" | "unknown"
  /** Asks a holder on this machine to look at its leases now. */
  readonly nudge: (token: string) => void
}

/** A process that does not listen for it ignores it. */
const NUDGE = "SIGURG"

const sleepers = new Set<() => void>()
const wakeAll = (): void => Array.from(sleepers).forEach((wake) => wake())

/** Waits for another process's `nudge`. */
export const nudged: Effect.Effect<void> = Effect.async((resume) => {
  const leave = (): void => {
    sleepers.delete(wake)
    if (sleepers.size === 0) process.off(NUDGE, wakeAll)
  }
  const wake = (): void => {
    leave()
    resume(Effect.void)
  }
  if (sleepers.size === 0) process.on(NUDGE, wakeAll)
  sleepers.add(wake)
  return Effect.sync(leave)
})

/** The error's code, if the signal could not be sent. */
const signal = (pid: number, name: 0 | typeof NUDGE): unknown => {
  try {
    return void process.kill(pid, name)
  } catch (cause) {
    return errorCode(cause)
  }
}

export const makeHolders = (): Holders => {
  const self = statOf("self")
  const machine = createHash("sha256")
    .update(JSON.stringify(pidSpace(self)))
    .digest("hex")
    .slice(0, 16)
  const runner = `${machine}-${process.pid}-${self?.started ?? 0}-${randomId()}-`
  const here = new RegExp(`^${machine}-([1-9]\\d{0,8})-(\\d+)-`)
  const fate: Holders["fate"] = (token) => {
    if (token.startsWith(runner)) return "alive"
    const [, pid, started] = here.exec(token) ?? []
    if (pid === undefined) return "unknown"
    if (signal(Number(pid), 0) === "ESRCH") return "dead"
    const stat = statOf(Number(pid))
    return stat === null ? "unknown" : stat.started === started && !stat.zombie ? "alive" : "dead"
  }
  return {
    machine,
    newToken: () => runner + randomId(),
    isOurs: (token) => token.startsWith(runner),
    fate,
    nudge: (token) => {
      const pid = here.exec(token)?.[1]
      if (pid !== undefined && fate(token) !== "dead") signal(Number(pid), NUDGE)
    },
  }
}
