import { playSchedule } from "./schedule.ts"

/** Plays `count` schedules from a seed on. `broken` names a rule of the lease to drop: `exclusion` or `fence`. */
export const simulate = ({ seed, count, broken }) => {
  const coverage = new Map()
  const failures = []
  let faults = 0
  for (let at = seed; at < seed + count; at++) {
    const played = playSchedule(at, { broken, coverage })
    faults += played.faults.length
    if (played.violations.length > 0) failures.push({ seed: at, violations: played.violations, faults: played.faults })
  }
  const spared = [...coverage].filter(([, struck]) => !struck.has("kill")).map(([point]) => point)
  return { faults, points: coverage.size, spared, failures }
}
