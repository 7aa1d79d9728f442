import { expect, it } from "vitest"
import { FAULTS, inject } from "../../bench/chaos/faults.ts"
import { promised, runClones } from "../../bench/chaos/processes.ts"
import { measureScale } from "../../bench/chaos/scale.ts"

const LONG_MS = 600_000

it.each([
  { clones: 3, issues: 8, kills: 6, seed: 1 },
  { clones: 8, issues: 1, kills: 0, seed: 1 },
])(
  "$clones clones accept each of $issues issues once, through $kills SIGKILLs",
  async (run) => expect(await runClones(run)).toMatchObject(promised(run)),
  LONG_MS,
)

it.each(FAULTS)(
  "says what happened, loses nothing and goes on after $name",
  async (fault) => {
    const { held, ...seen } = await inject(fault)
    expect(held, JSON.stringify(seen)).toBe(true)
  },
  LONG_MS,
)

it(
  "stays under 150 MiB with a thousand finished routes",
  async () => {
    const rows = await measureScale({ few: 10, many: 1000, turns: 1 })
    expect(rows.filter(({ mib }) => mib < 150)).toHaveLength(3)
  },
  LONG_MS,
)
