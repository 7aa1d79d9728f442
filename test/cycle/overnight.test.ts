import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { summaryOf } from "../../src/domain/route/summary.ts"
import { runCycle } from "../../src/pipeline/cycle.ts"
import { planCycle } from "../../src/pipeline/plan.ts"
import { watchCycles } from "../../src/pipeline/watch.ts"
import { Unavailable } from "../../src/services/errors.ts"
import { costing, inTurn, memorySchool, RED } from "../support/school.ts"

const ids = (count) => Array.from({ length: count }, (_, index) => String(index + 1))
const dispatched = ({ world }) => world.orders.map(({ issue }) => issue.id)
const commitOf = (school, id) => school.view(id).envelope.artifact.commit

describe("outages", () => {
  test("a usage limit stops the cycle, uses no attempt, moves no score, and is waited out", async () => {
    const limit = { ending: "outage", note: "usage limit", retry_at: "2030-01-01T05:00:00.000Z", commit: null }
    const school = memorySchool(ids(3), { agent: inTurn(limit, {}), config: { concurrency: 1 } })
    expect(await school.cycle()).toMatchObject({ stopped: "outage: usage limit", retryAt: limit.retry_at })
    expect([dispatched(school), school.view("1").attempt, summaryOf(school.route("1")).lessons]).toEqual([["1"], 0, []])
    expect((await school.cycle({ issues: ["1"] })).waiting).toEqual([
      { id: "1", reason: expect.stringContaining("until 2030-01-01T05") },
    ])
    expect([(await school.cycle()).retryAt, dispatched(school)]).toEqual([limit.retry_at, ["1"]])
    school.clock.now = Date.parse(limit.retry_at)
    await school.cycle()
    expect(school.view("1")).toMatchObject({ state: "accepted", attempt: 1 })
  })

  test("a service that stays out is tried three times, with a growing wait", async () => {
    const school = memorySchool(ids(6), {
      agent: () => ({ ending: "outage", note: "no route to host" }),
      config: { concurrency: 1 },
    })
    expect((await school.cycle()).stopped).toMatch("no route to host")
    const [first, second, third, ...rest] = [...school.world.state.routes.values()].map(({ opened }) =>
      Date.parse(opened.at),
    )
    expect([second - first, third - second, rest]).toEqual([1000, 2000, []])
  })

  test("an outage of the gate keeps the commit, and the next cycle goes on from there", async () => {
    const out = Effect.fail(new Unavailable({ service: "registry", problem: "The registry is away.", fix: "Wait." }))
    const school = memorySchool(["1"], { gate: inTurn(out, {}) })
    await school.cycle()
    expect(school.view("1")).toMatchObject({ state: "retry", attempt: 0 })
    await school.cycle()
    expect([school.view("1").state, dispatched(school)]).toEqual(["accepted", ["1"]])
  })

  test("a route that keeps pausing waits longer and longer, until a person retries it", async () => {
    const school = memorySchool(["1"], { agent: () => ({ ending: "outage" }) })
    for (let cycles = 0; cycles < 10; cycles++) await school.cycle()
    expect(school.world.orders).toHaveLength(6)
    await school.decide("1", "retry")
    await school.cycle()
    expect(school.world.orders).toHaveLength(7)
  })

  test("finished work outlasts outages of its repair, even when the default branch moves", async () => {
    const school = memorySchool(["1"], {
      agent: inTurn({}, { ending: "outage" }, { ending: "outage" }, {}),
      gate: inTurn(RED, {}),
    })
    await school.cycle()
    await school.cycle()
    school.world.tip = "moved"
    await school.cycle()
    const [, , third, fourth] = school.world.orders
    expect(fourth).toMatchObject({
      dispatch: { base: "base", start: `commit-${third.dispatch.id}` },
      feedback: [{ from: "gate" }],
    })
  })

  test("an internal error in one route leaves the others alone", async () => {
    const school = memorySchool(ids(2), { gate: inTurn(Effect.dieMessage("a slip"), {}) })
    expect(await school.cycle()).toMatchObject({
      routes: [{ state: "accepted" }],
      waiting: [{ reason: expect.stringContaining("a slip") }],
    })
  })

  test("watching reports a lasting outage once, and backs off", async () => {
    const school = memorySchool(["1"], { agent: () => ({ ending: "outage", auth: true, note: "401" }) })
    const reports = []
    await school.run(
      watchCycles({
        intervalMs: 1000,
        until: school.clock.now + 20_000,
        onCycle: ({ stopped }) => Effect.sync(() => reports.push(stopped)),
      }),
    )
    expect([reports, school.world.orders.length]).toEqual([["outage: 401"], 5])
  })
})

describe("budgets", () => {
  test("$3 against a cap of $2 allows no further round, until a person retries", async () => {
    const school = memorySchool(["1"], {
      agent: inTurn(costing(3), {}),
      gate: inTurn(RED, {}),
      config: { budget: { issue_usd: 2 } },
    })
    await school.cycle()
    await school.cycle()
    expect(school.route("1").transitions.at(-1)).toMatchObject({
      to: "blocked",
      reason: "the issue's budget is used up: $3.00 of $2.00",
    })
    expect(school.world.orders).toHaveLength(1)
    await school.decide("1", "retry")
    await school.cycle()
    expect(school.view("1").state).toBe("accepted")
  })

  test("an agent that reports no price is bounded by time", async () => {
    const school = memorySchool(["1"], { agent: () => costing(null, 2 * 3_600_000), gate: () => RED })
    await school.cycle()
    expect([school.world.orders.length, school.route("1").hold.reason]).toEqual([
      2,
      "the issue's budget is used up: 240 min of 180 min",
    ])
  })

  test("the day's budget stops the cycle, and the next day goes on", async () => {
    const school = memorySchool(ids(3), { agent: () => costing(3), config: { concurrency: 1, budget: { day_usd: 5 } } })
    expect((await school.cycle()).stopped).toMatch("today's budget")
    await school.cycle()
    expect(dispatched(school)).toEqual(["1", "2"])
    school.clock.now += 24 * 3_600_000
    await school.cycle()
    expect([dispatched(school), school.view("2").state]).toEqual([ids(3), "accepted"])
  })

  test("a worker keeps to its share", async () => {
    const school = memorySchool(["1"], { agent: () => costing(1), gate: () => RED })
    expect((await school.cycle({ budget: { usd: 1 } })).stopped).toMatch("share")
    expect(school.world.orders).toHaveLength(1)
  })
})

describe("order and limits", () => {
  test("max and until bound what is started", async () => {
    const school = memorySchool(ids(5))
    await school.cycle({ until: school.clock.now })
    await school.cycle({ max: 2 })
    expect(dispatched(school)).toEqual(["1", "2"])
  })

  test("an issue waits until what it depends on is merged", async () => {
    const school = memorySchool([{ id: "b", dependsOn: ["a"] }, "a"])
    await school.cycle()
    expect((await school.cycle()).waiting).toEqual([
      { id: "b", reason: "it depends on a, which is not in the default branch yet" },
    ])
    school.world.tip = "moved"
    school.world.standings.set(commitOf(school, "a"), "merged")
    await school.cycle()
    expect([school.view("a").state, school.view("b").state]).toEqual(["closed", "accepted"])
  })

  test("a named issue that needs nothing is told why", async () => {
    const school = memorySchool(["1"])
    await school.cycle()
    expect((await school.cycle({ issues: ["1"] })).waiting).toEqual([
      { id: "1", reason: expect.stringContaining("its route is accepted") },
    ])
  })

  test("a worker for one issue sees how its dependency stands", async () => {
    const school = memorySchool([{ id: "b", dependsOn: ["a"] }, "a"])
    expect((await school.cycle({ issues: ["b"] })).waiting[0].reason).toContain("not in the default branch yet")
    await school.cycle()
    school.world.tip = "moved"
    school.world.standings.set(commitOf(school, "a"), "merged")
    await school.cycle({ issues: ["b"] })
    expect(dispatched(school)).toEqual(["a", "b"])
  })

  test("an issue that another runner holds does not use a place under max", async () => {
    const school = memorySchool(ids(4), { agent: () => Effect.as(Effect.sleep("1 second"), {}) })
    await school.run(Effect.all(Array(3).fill(runCycle({ max: 1 })), { concurrency: "unbounded" }))
    expect(dispatched(school).sort()).toEqual(ids(3))
  })

  test("the plan has no more workers than the day can pay for", async () => {
    const { issues, matrix } = await memorySchool(ids(100)).run(planCycle())
    expect([issues.length, matrix.include.map(({ budget_usd }) => budget_usd)]).toEqual([100, Array(10).fill(5)])
  })

  test("a cycle of dependencies is reported, and the other issues go on", async () => {
    const school = memorySchool([
      { id: "a", dependsOn: ["b"] },
      { id: "b", dependsOn: ["a"] },
      { id: "c", dependsOn: ["typo"] },
      "d",
    ])
    const { waiting } = await school.cycle()
    expect(waiting.map(({ reason }) => reason)).toEqual([
      expect.stringContaining("(a -> b -> a)"),
      expect.stringContaining("(a -> b -> a)"),
      "it depends on typo, which is not a ready or finished issue",
    ])
    expect(dispatched(school)).toEqual(["d"])
  })

  test("an accepted change is repaired and judged again only when it conflicts", async () => {
    const school = memorySchool(ids(2))
    await school.cycle()
    const conflicting = commitOf(school, "2")
    school.world.tip = "moved"
    school.world.standings.set(conflicting, "conflict")
    await school.cycle()
    await school.cycle()
    expect([dispatched(school), school.world.reviews.length, school.view("2").state]).toEqual([
      ["1", "2", "2"],
      6,
      "accepted",
    ])
    expect(school.world.orders[2].dispatch).toMatchObject({ base: "moved", parents: [conflicting, "moved"] })
  })

  test("no more issues are taken than there is room for pull requests", async () => {
    const school = memorySchool(ids(4), { config: { tracker: "github", github: { max_open_prs: 2 } } })
    await school.cycle()
    expect((await school.cycle()).waiting.map(({ id }) => id)).toEqual(["3", "4"])
  })

  test("the plan shares out crews and what is left of the day, and changes nothing", async () => {
    const school = memorySchool(ids(3), { agent: () => costing(4), config: { crew: { enabled: true } } })
    await school.cycle({ max: 1 })
    const { matrix } = await school.run(planCycle())
    expect(matrix.include).toEqual([
      { issue: "2", key: "2", crews: 1, budget_usd: 23, budget_minutes: 480 },
      { issue: "3", key: "3", crews: 0, budget_usd: 23, budget_minutes: 480 },
    ])
    expect(school.world.state.routes.size).toBe(1)
  })
})

describe("being stopped", () => {
  test("eight workers that start at once dispatch an issue once", async () => {
    const school = memorySchool(["1"], { agent: () => Effect.as(Effect.sleep("1 second"), {}) })
    await school.run(Effect.all(Array(8).fill(runCycle()), { concurrency: "unbounded" }))
    expect(dispatched(school)).toEqual(["1"])
  })

  test("an aborted attempt releases its claim, and starts again from the new tip", async () => {
    const school = memorySchool(["1"], { agent: inTurn(Effect.never, {}) })
    await school.run(Effect.timeoutOption(runCycle(), "1 second"))
    expect([school.world.state.leases.size, school.route("1").rounds[0].outcome.ending]).toEqual([0, "interrupted"])
    school.world.tip = "moved"
    await school.cycle()
    expect([school.world.orders[1].dispatch.start, school.view("1").attempt]).toEqual(["moved", 1])
  })

  test("work that finished before the stop is not run again", async () => {
    const school = memorySchool(["1"], { gate: inTurn(Effect.never, {}) })
    await school.run(Effect.timeoutOption(runCycle(), "1 second"))
    await school.cycle()
    expect([dispatched(school), school.view("1").state]).toEqual([["1"], "accepted"])
  })
})
