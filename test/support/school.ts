import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as TestContext from "effect/TestContext"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/TestClock"
import { unchecked } from "../../src/domain/gate/result.ts"
import { viewOf } from "../../src/domain/route/view.ts"
import { makeWorld, testLayer } from "../../src/layers/test/index.ts"
import { runCycle } from "../../src/pipeline/cycle.ts"
import { decide } from "../../src/pipeline/decide.ts"

/** The real pipeline over the test layers. Each call is a new process, on a clock that skips every sleep. */
export const memorySchool = (issues, options = {}) => {
  const world = makeWorld(issues.map((issue) => (typeof issue === "string" ? { id: issue } : issue)))
  const clock = { now: Date.parse("2030-01-01T00:00:00Z") }
  const run = async (program) =>
    Effect.gen(function* () {
      yield* TestClock.setTime((clock.now += 1000))
      const fiber = yield* Effect.fork(program)
      while ((yield* Fiber.poll(fiber))._tag === "None") yield* TestClock.adjust("500 millis")
      clock.now = yield* TestClock.currentTimeMillis
      return yield* Fiber.join(fiber)
    }).pipe(
      Effect.provide([testLayer(world, options), TestContext.TestContext, Logger.remove(Logger.defaultLogger)]),
      Effect.runPromise,
    )
  const route = (id) => [...world.state.routes.values()].findLast(({ opened }) => opened.issue === id)
  return {
    world,
    options,
    clock,
    run,
    route,
    view: (id) => viewOf(route(id)),
    path: (id) => route(id).transitions.map(({ to }) => to),
    cycle: (limits = {}) => run(runCycle(limits)),
    decide: (id, kind, text = "") => run(decide(id, { kind, text })),
  }
}

const finding = (kind, settledBy) => ({
  check: "candidate",
  kind,
  settledBy,
  summary: `the ${kind} finding`,
  advice: "Mend it.",
})

export const RED = { project_gate: "fail", reason: "1 test fails", findings: [finding("failure", "author")] }
export const UNPROVEN = {
  project_gate: "fail",
  needs_human: true,
  reason: "no proof",
  findings: [finding("unproven", "person")],
}
export const NEEDS_PERSON = {
  project_gate: "fail",
  needs_human: true,
  reason: "harness",
  findings: [finding("harness", "person")],
}
export const UNRUNNABLE = { project_gate: "fail", reason: "no commands", findings: [finding("unrunnable", "person")] }
export const SKIPPED = unchecked("skipped", "no commands")
export const costing = (usd, ms = 0) => ({ usage: { ms, usd, input_tokens: 0, output_tokens: 0 } })

/** Gives these answers in turn, and then the last for ever. */
export const inTurn = (...answers) => {
  let asked = 0
  return () => answers[Math.min(asked++, answers.length - 1)]
}
