// How soon a crew's `done` is noticed, and what waiting costs. Real files and the real clock; no agent runs.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import * as Effect from "effect/Effect"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { watchCrew } from "../../src/layers/crews/watch.ts"
import { scratch } from "../../test/support/repo.ts"

const CREWS = 50
const IDLE_MS = 46_000
const POLL_MS = 15_000

const state = scratch()
const crews = Array.from({ length: CREWS }, (_, index) => {
  const folder = join(state, `crew-${index}`)
  const statusPath = join(state, `${index}.status`)
  mkdirSync(folder)
  writeFileSync(join(folder, "pid"), `${process.pid}\n`)
  writeFileSync(statusPath, "working: begun\n")
  const watching = watchCrew({ folder, files: { statusPath }, startedAt: Date.now() }, DEFAULT_CONFIG.crew)
  return { statusPath, verdict: Effect.runPromise(watching) }
})

await sleep(2000)
const before = process.cpuUsage()
await sleep(IDLE_MS)
const { user, system } = process.cpuUsage(before)
const percent = (user + system) / 10 / IDLE_MS

const delays: Array<number> = []
for (const { statusPath, verdict } of crews) {
  const written = performance.now()
  appendFileSync(statusPath, "done: ok\n")
  if ((await verdict).kind !== "said") throw new Error("A crew's done line was missed.")
  delays.push(performance.now() - written)
  await sleep(20)
}
delays.sort((a, b) => a - b)
const [median, worst] = [delays[CREWS / 2], delays[CREWS - 1]]

console.log(`${CREWS} waiting crews: ${percent.toFixed(3)}% of a core over ${IDLE_MS / 1000} s (goal: under 1%)`)
console.log(`done noticed: median ${median.toFixed(1)} ms, worst ${worst.toFixed(1)} ms (goal: 100 ms)`)
console.log(`worst case against a ${POLL_MS / 1000} s poll: ${(POLL_MS / worst).toFixed(0)} times sooner`)
process.exitCode = percent < 1 && worst <= 100 ? 0 : 1
