import { openSync } from "node:fs"
import { entriesIn, readIfPresent } from "./files.ts"

const CLOSE_ON_EXEC = 0o2000000
const FIRST = 3

const survivesExec = (descriptor: number): boolean => {
  const flags = /^flags:\s*(\d+)/m.exec(readIfPresent(`/proc/self/fdinfo/${descriptor}`)?.toString() ?? "")?.[1]
  return flags !== undefined && (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0
}

const findCovers = (): ReadonlyArray<number | "ignore"> => {
  const open = entriesIn("/proc/self/fdinfo").map(Number)
  const inherited = open.filter((descriptor) => descriptor >= FIRST && survivesExec(descriptor))
  if (inherited.length === 0) return []
  const nothing = openSync("/dev/null", "r")
  return Array.from({ length: Math.max(...inherited) - FIRST + 1 }, (_, at) =>
    inherited.includes(at + FIRST) ? nothing : "ignore",
  )
}

let covers: ReadonlyArray<number | "ignore"> | undefined

/**
 * The rest of a child's `stdio`. On Linux, Node passes on a high descriptor that it was started with, such as cron's
 * `200>lockfile`, and that would be a way out of the sandbox. The child gets `/dev/null` in its place.
 */
export const coverInherited = (): ReadonlyArray<number | "ignore"> => (covers ??= findCovers())
