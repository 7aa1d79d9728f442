import { rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { FIRST_POLICY } from "../../src/domain/learning/policy.ts"
import { queryOf } from "../../src/domain/learning/relevance.ts"
import { memoryOf, recall } from "../../src/domain/learning/trajectory.ts"
import { ContextSourcesLive } from "../../src/layers/context/index.ts"
import { StateLive } from "../../src/layers/state/index.ts"
import { WorkspacesLive } from "../../src/layers/workspaces/index.ts"
import { gatherContext } from "../../src/pipeline/learning/context.ts"
import { Documents, Journal } from "../../src/services/journal.ts"
import { makeRepo } from "../../test/support/repo.ts"
import { median, randomFrom, target } from "./report.ts"
import { repositoryLayer } from "./search.ts"

const FILES = 5000
const LINES = 100
const KEPT_TRAJECTORIES = 500

const random = randomFrom(7)
const vocabulary = Array.from({ length: 20_000 }, () =>
  Array.from({ length: 3 + random() * 6 }, () => "eeaaiioottnnssrrlcdumphgbfywkv"[Math.floor(random() * 30)]).join(""),
)
// A few words are everywhere and most are rare, as in real text.
const word = () => vocabulary[Math.floor(vocabulary.length ** random()) - 1]
const words = (count) => Array.from({ length: count }, word).join(" ")
const someIssue = () => ({ title: words(8), body: words(150) })
const someCode = () =>
  Array.from({ length: LINES }, () => `  const ${word()} = ${word()}.${word()}(${word()}_${word()})`).join("\n")

const someTrajectory = (_, number) => ({
  route_id: `route-${number}`,
  issue: `${number}`,
  title: words(8),
  domain: "code",
  at: "2026-01-01T00:00:00.000Z",
  session_id: "loop-1",
  agent: "a",
  outcome: "failed",
  reason: words(10),
  files: [1, 2, 3].map(() => `src/${word()}/${word()}.js`),
  failures: [],
  findings: [1, 2, 3, 4].map(() => ({ from: "cto", class: word(), file: null, summary: words(20) })),
})

const timed = (act) => {
  const began = performance.now()
  act()
  return performance.now() - began
}

const benchRecall = () => {
  const memories = Array.from({ length: 10_000 }, someTrajectory).map(memoryOf)
  const times = Array.from({ length: 21 }, someIssue).map((issue) => timed(() => recall(queryOf(issue), memories)))
  target(
    Math.max(...times) < 50,
    `recall from 10,000 loaded trajectories: ${median(times).toFixed(1)} ms, at worst ${Math.max(...times).toFixed(1)} ms (under 50)`,
  )
}

const gatherMs = (base) =>
  Effect.gen(function* () {
    const issue = someIssue()
    const [began, before] = [performance.now(), process.cpuUsage()]
    const { notes } = yield* gatherContext({ issue, base, cycle: "loop-2" }, FIRST_POLICY, [])
    const ms = performance.now() - began
    const { user, system } = process.cpuUsage(before)
    const lacking = notes.filter(
      ({ layer, status }) => ["guidance", "layout", "L0", "L2"].includes(layer) && status !== "ok",
    )
    if (lacking.length > 0) throw new Error(`A layer gave nothing: ${JSON.stringify(lacking)}`)
    return { ms, cpu: (user + system) / 1000 }
  })

const benchContext = async () => {
  const files = Array.from({ length: FILES }, (_, at) => [`src/${vocabulary[at % 70]}/${word()}-${at}.js`, someCode()])
  const megabytes = files.reduce((size, [, text]) => size + text.length / 1e6, 0)
  const repo = makeRepo({ "AGENTS.md": words(400), ...Object.fromEntries(files) })
  const bases = [
    repo.git("rev-parse", "HEAD"),
    ...files.slice(0, 5).map(([path]) => repo.commit({ [path]: someCode() })),
  ]
  repo.git("gc", "-q")
  const layer = ContextSourcesLive.pipe(
    Layer.provideMerge(Layer.merge(StateLive, WorkspacesLive)),
    Layer.provideMerge(repositoryLayer(repo)),
  )
  const inNewCycle = (effect) => Effect.runPromise(Effect.provide(effect, layer))
  await inNewCycle(
    Effect.gen(function* () {
      for (const trajectory of Array.from({ length: KEPT_TRAJECTORIES }, someTrajectory))
        yield* (yield* Documents).put(`trajectories/${trajectory.route_id}.json`, trajectory)
      yield* (yield* Journal).sync
    }),
  )
  const times = { unindexed: [], first: [], next: [], moved: [] }
  const greps = []
  for (let round = 0; round < 5; round++) {
    rmSync(join(repo.dir, ".git/school/cache"), { recursive: true, force: true })
    times.unindexed.push(await inNewCycle(gatherMs(bases[0])))
    const [first, next, ...moved] = await inNewCycle(Effect.forEach([bases[0], ...bases], gatherMs))
    times.first.push(first)
    times.next.push(next)
    times.moved.push(...moved)
    greps.push(timed(() => repo.git("grep", "-l", vocabulary[500], bases[0])))
  }
  const [unindexed, first, next, moved] = Object.values(times).map((runs) => ({
    ms: median(runs.map(({ ms }) => ms)),
    cpu: median(runs.map(({ cpu }) => cpu)),
  }))
  const shown = ({ ms, cpu }) =>
    `${ms.toFixed(0)} ms, ${(ms / median(greps)).toFixed(2)} of one git grep, ${cpu.toFixed(0)} ms of CPU without git's`
  console.log(
    `  All built-in context on ${FILES} generated files (${megabytes.toFixed(0)} MB) and ${KEPT_TRAJECTORIES} trajectories:`,
  )
  target(unindexed.ms < 300, `a clone's first route, which builds the index: ${shown(unindexed)} (under 300)`)
  target(first.ms < 300, `a later cycle's first route: ${shown(first)} (under 300)`)
  console.log(`       its next route: ${shown(next)}\n       after the base moves by a commit: ${shown(moved)}`)
}

export const benchSpeed = async () => {
  console.log("\nSpeed (medians)")
  benchRecall()
  await benchContext()
}
