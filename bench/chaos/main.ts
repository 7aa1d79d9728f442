import { isDeepStrictEqual } from "node:util"
import { Command } from "commander"
import { FAULTS, inject } from "./faults.ts"
import { promised, runClones } from "./processes.ts"
import { measureScale } from "./scale.ts"
import { simulate } from "./simulation/index.ts"

const BROKEN_SCHEDULES = 500
const SHOWN_FAILURES = 5
const [MOST_RATIO, MOST_MIB] = [2, 150]

const { only, ...sizes } = new Command("npm run chaos --")
  .description("Crashes and faults, against the built CLI. Needs Linux and bubblewrap.")
  .option("--only <parts...>", "simulation, kills, no-kills, faults or scale")
  .option("--seed <number>", "the first seed", Number, 1)
  .option("--schedules <number>", "simulated schedules", Number, 10_000)
  .option("--clones <number>", "clones of the remote", Number, 8)
  .option("--issues <number>", "issues that they share", Number, 200)
  .option("--kills <number>", "SIGKILLs", Number, 100)
  .option("--routes <number>", "finished routes to compare with 100", Number, 10_000)
  .parse()
  .opts()

const report = (held, text) => {
  console.log(`${held ? "ok    " : "FAILED"} ${text}`)
  if (!held) process.exitCode = 1
}

const clones = async (kills) => {
  const run = { ...sizes, kills }
  const outcome = await runClones(run)
  const held = isDeepStrictEqual(outcome, { ...outcome, ...promised(run) })
  report(held, `${run.clones} clones, ${run.issues} issues: ${JSON.stringify(outcome)}`)
}

const PARTS = {
  simulation: () => {
    const { seed, schedules: count } = sizes
    const { faults, points, spared, failures } = simulate({ seed, count })
    report(failures.length === 0, `${count} schedules, ${faults} faults: ${failures.length} broke a promise`)
    for (const failure of failures.slice(0, SHOWN_FAILURES)) console.log(failure)
    console.log(`       a crash struck ${points - spared.length} of the ${points} points before and after an effect`)
    if (spared.length > 0) console.log(`       spared: ${spared.join(", ")}`)
    for (const broken of ["exclusion", "fence"]) {
      const { failures: caught } = simulate({ seed, count: Math.min(count, BROKEN_SCHEDULES), broken })
      const promises = new Set(caught.flatMap(({ violations }) => violations.map(({ promise }) => promise)))
      const found = `${caught.length} of ${Math.min(count, BROKEN_SCHEDULES)} failed (${[...promises].join("; ")})`
      report(caught.length > 0 || count < BROKEN_SCHEDULES, `with the lease's ${broken} broken on purpose, ${found}`)
    }
  },
  kills: () => clones(sizes.kills),
  "no-kills": () => clones(0),
  faults: async () => {
    for (const fault of FAULTS) {
      const { held, counts, message } = await inject(fault)
      report(held, `${fault.name}: ${JSON.stringify(counts)}\n       ${message}`)
    }
  },
  scale: async () => {
    for (const { command, fewMs, manyMs, ratio, mib } of await measureScale({
      few: 100,
      many: sizes.routes,
      turns: 9,
    })) {
      const times = `${fewMs.toFixed(0)} ms with 100 routes, ${manyMs.toFixed(0)} ms with ${sizes.routes}`
      report(
        ratio <= MOST_RATIO && mib < MOST_MIB,
        `${command}: ${times} (${ratio.toFixed(2)}x), ${mib.toFixed(0)} MiB`,
      )
    }
  },
}

for (const name of only ?? Object.keys(PARTS)) {
  if (Object.hasOwn(PARTS, name)) await PARTS[name]()
  else report(false, `there is no part "${name}"; choose from ${Object.keys(PARTS).join(", ")}`)
}
