import { expect, it } from "vitest"
import { accountOf } from "../../src/domain/tracker/evidence.ts"
import { inTurn, memorySchool, RED } from "../support/school.ts"

const dispatchers = ["firstmate", "direct-orca", "local"]
const took = ({ world }) => world.orders.map(({ dispatch }) => dispatch.dispatcher)

it("a crew's work meets the same gate and judges", async () => {
  const school = memorySchool(["1"], { dispatchers, agent: () => ({ teardown_ok: true }) })
  await school.cycle()
  expect(school.view("1")).toMatchObject({ state: "accepted", crew: { status: "done", teardown_ok: true } })
  expect(school.world.reviews.map(({ dispatchId }) => dispatchId)).toEqual(
    Array(2).fill(school.world.orders[0].dispatch.id),
  )
})

it("issues past the cap go to Orca directly, and have no crew block", async () => {
  const school = memorySchool(["1", "2"], { dispatchers, config: { concurrency: 1 } })
  await school.cycle()
  expect(took(school)).toEqual(["firstmate", "direct-orca"])
  expect(school.view("2")).not.toHaveProperty("crew")
})

it.each([
  ["spawn_failure", "spawn_failed", "spawn_failure"],
  ["timeout", "timeout", "timeout"],
  ["question", "blocked", "blocked"],
  ["failed", "failed", "crew_failed"],
])("a crew that ends on %s falls back in the same cycle and attempt", async (ending, status, fallback_reason) => {
  const school = memorySchool(["1"], { dispatchers, agent: inTurn({ ending }, {}) })
  await school.cycle()
  expect(took(school)).toEqual(["firstmate", "direct-orca"])
  expect(school.view("1")).toMatchObject({ state: "accepted", attempt: 1, crew: { status, fallback_reason } })
  expect(accountOf(school.route("1"), null)).toMatch(/Crew fm-loop-.*fell back/)
})

it("when every fallback fails too, the next cycle tries again, with a new crew id", async () => {
  const failed = { ending: "failed" }
  const school = memorySchool(["1"], { dispatchers, agent: inTurn(failed, failed, failed, {}) })
  await school.cycle()
  expect([school.view("1").state, took(school)]).toEqual(["retry", dispatchers])
  await school.cycle()
  expect(school.view("1")).toMatchObject({ state: "accepted", attempt: 2 })
  expect(new Set(school.world.orders.flatMap(({ dispatch }) => dispatch.crew_id ?? [])).size).toBe(2)
})

it("the next dispatcher repairs a crew's work", async () => {
  const school = memorySchool(["1"], { dispatchers, gate: inTurn(RED, {}) })
  await school.cycle()
  const [first, second] = school.world.orders.map(({ dispatch }) => dispatch)
  expect(second).toMatchObject({ dispatcher: "direct-orca", start: `commit-${first.id}` })
})
