import { expect, it } from "vitest"
import { simulate } from "../../bench/chaos/simulation/index.ts"
import { playSchedule } from "../../bench/chaos/simulation/schedule.ts"

it("keeps every promise through crashes and faults around each effect of the cycle", () => {
  const { faults, failures } = simulate({ seed: 1, count: 150 })
  expect(failures).toEqual([])
  expect(faults).toBeGreaterThan(150)
})

it("plays the same schedule from the same seed", () => {
  expect(playSchedule(7)).toEqual(playSchedule(7))
})

it.each(["exclusion", "fence"])("fails when the lease's %s is broken", (broken) => {
  const seeds = Array.from({ length: 500 }, (_, at) => at + 1)
  expect(seeds.find((seed) => playSchedule(seed, { broken }).violations.length > 0)).toBeDefined()
})
