import { spawnSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { scratch } from "../../test/support/repo.ts"

const usageFile = join(scratch(), "usage")
const MOST_FAILURES = 12

/** Wall time and peak memory of one whole process. */
export const timed = ({ dir, env }, args) => {
  const began = performance.now()
  const { status, stdout, stderr } = spawnSync(
    "/usr/bin/time",
    ["-f", "%M", "-o", usageFile, process.execPath, ...args],
    { cwd: dir, env, encoding: "utf8", maxBuffer: 1 << 30 },
  )
  const ms = performance.now() - began
  if (status !== 0) throw new Error(`${args.slice(0, 2).join(" ")} exited ${status}: ${stderr.slice(-400)}`)
  return { ms, mib: Number(readFileSync(usageFile, "utf8")) / 1024, stdout }
}

/** Parallel `git worktree` and `git config` commands sometimes trip over a lock. Such a run of a rival is repeated, not counted. */
export const orAgain = (run) => () => {
  for (let failures = 1; ; failures++) {
    try {
      return run()
    } catch (error) {
      if (failures === MOST_FAILURES) throw error
    }
  }
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1]

/** Runs the contenders in turn, after one warm-up each, and gives each one's medians. */
export const interleaved = (rounds, contenders) => {
  const runs = Array.from({ length: rounds + 1 }, () => Object.values(contenders).map((run) => run())).slice(1)
  return Object.fromEntries(
    Object.keys(contenders).map((name, index) => [
      name,
      { ms: median(runs.map((round) => round[index].ms)), mib: median(runs.map((round) => round[index].mib)) },
    ]),
  )
}

export const shown = ({ ms, mib }) => `${(ms / 1000).toFixed(2)} s, ${Math.round(mib)} MiB`

export const ratio = (value, target) =>
  `${value.toFixed(2)}${target === undefined ? "" : ` (target ${target}${value > target ? ", missed" : ""})`}`

export const row = (...cells) => console.log(`| ${cells.join(" | ")} |`)

export const head = (...cells) => {
  console.log()
  row(...cells)
  row(...cells.map(() => "---"))
}
