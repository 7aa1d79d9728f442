import * as fc from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { choose } from "../../src/domain/learning/admission.ts"
import { capabilityOf } from "../../src/domain/learning/capability.ts"
import { FIRST_POLICY, withChange } from "../../src/domain/learning/policy.ts"
import { route } from "../../src/domain/learning/router.ts"
import { roleOf, scoresOf } from "../../src/domain/learning/scores.ts"
import { summaryOf } from "../../src/domain/route/summary.ts"
import { inTurn, memorySchool, RED } from "../support/school.ts"

const scores = (school) => scoresOf([...school.world.state.routes.values()].map(summaryOf))
const agentsUsed = (school) => school.world.orders.map(({ dispatch }) => dispatch.agent)

describe("scores", () => {
  it("keeps 0.7 of the old score and adds 0.3 of the task's", async () => {
    const school = memorySchool(["1", "2"])
    await school.cycle()
    expect(scores(school)).toEqual([
      { agent: "scripted", domain: "code", score: 45.9, role: "senior-student", lessons: 2 },
    ])
  })

  it.each([
    [0, "student"],
    [24.9, "student"],
    [25, "senior-student"],
    [50, "teacher"],
    [75, "faculty"],
  ])("a score of %d is a %s", (score, role) => expect(roleOf(score)).toBe(role))

  it("are the same in whatever order the routes are listed", () => {
    const index = Array.from({ length: 8 }, (_, n) => ({
      bead: `b${n}`,
      lessons: [{ attempt: 1, agent: "a", domain: "code", score: 12 * n, at: `2030-01-0${1 + (n % 2)}` }],
    }))
    const shuffled = fc.shuffledSubarray(index, { minLength: index.length })
    fc.assert(
      fc.property(shuffled, (other) => {
        expect(scoresOf(other)).toEqual(scoresOf(index))
      }),
      { seed: 1 },
    )
  })

  it("take a person's rejection in place of the judges' pass", async () => {
    const school = memorySchool(["1"])
    await school.cycle()
    await school.decide("1", "reject", "wrong approach")
    expect(scores(school)).toMatchObject([{ score: 0, lessons: 1 }])
  })

  it("take a merge in place of the judges' lukewarm pass", async () => {
    const school = memorySchool(["1"], { judge: () => ({ score: 50 }) })
    await school.cycle()
    expect(scores(school)).toMatchObject([{ score: 15 }])
    school.world.standings.set(school.route("1").published.commit, "merged")
    school.world.tip = "moved"
    await school.cycle()
    expect(scores(school)).toMatchObject([{ score: 30, lessons: 1 }])
  })

  it.each([
    ["an outage", "outage"],
    ["a question", "question"],
  ])("do not move for %s, even when the issue is then rejected", async (_, ending) => {
    const school = memorySchool(["1"], { agent: () => ({ ending, commit: null }) })
    await school.cycle()
    await school.decide("1", "reject")
    expect(school.route("1").state).toBe("failed")
    expect(scores(school)).toEqual([])
  })

  it("hand a failed issue to another approved agent, and credit each with its own attempt", async () => {
    const config = { repairs: 0, agents: [{ name: "weak" }, { name: "strong" }] }
    const school = memorySchool(["1"], { config, gate: inTurn(RED, {}) })
    await school.cycle()
    await school.cycle()
    expect(agentsUsed(school)).toEqual(["weak", "strong"])
    expect(scores(school).map(({ agent, score }) => [agent, score])).toEqual([
      ["strong", 27],
      ["weak", 0],
    ])
  })
})

const AGENTS = [{ name: "a" }, { name: "b" }, { name: "c" }]
const task = { domain: "code", difficulty: "easy" }
const lessons = (agent, count, score, more = {}) =>
  Array.from({ length: count }, () => ({ ...task, attempt: 1, agent, score, source: "school", ms: 1, usd: 1, ...more }))

describe("admission", () => {
  const chosen = (first, application, policy = FIRST_POLICY) =>
    choose(
      AGENTS,
      { ...task, seed: "s", before: null, ...application },
      { lessons: [], firstScores: new Map(Object.entries(first)) },
      policy,
    )

  it("starts a new install on its first agent, and records that it is below the score asked", () =>
    expect(chosen({}, { difficulty: "hard" })).toMatchObject({ agent: { name: "a" }, escalated: true }))

  it("gives a task only to an agent whose score it admits", () => {
    for (let seed = 0; seed < 30; seed++)
      expect(chosen({ a: 49, b: 50, c: 49 }, { difficulty: "hard", seed: `${seed}` })).toMatchObject({
        agent: { name: "b" },
        escalated: false,
      })
  })

  it("escalates to the best where none qualifies", () =>
    expect(chosen({ a: 10, b: 30, c: 60 }, { difficulty: "diploma" }).reason).toMatch(/^c is the best.*escalated/))

  it.each([
    ["change_capability", "a", "c"],
    ["escalate", "b", "c"],
    ["change_capability", "c", "c"],
    ["retry_same", "a", "a"],
    ["repair_runtime", "a", "a"],
  ])("after %s on %s, the next attempt goes to %s", (next, agent, expected) =>
    expect(chosen({ a: 10, b: 30, c: 60 }, { before: { agent, next } }).agent.name).toBe(expected),
  )

  it("never keeps an agent that is no longer approved", () =>
    expect(chosen({}, { before: { agent: "gone", next: "retry_same" } }).agent.name).toBe("a"))

  it("follows a promoted route, in its domain and to an approved agent only", () => {
    const to = (name) => withChange(FIRST_POLICY, { kind: "route", domain: "code", from: "a", to: name })
    expect(
      [chosen({}, {}, to("b")), chosen({}, { domain: "docs" }, to("b")), chosen({}, {}, to("gone"))].map(
        ({ agent }) => agent.name,
      ),
    ).toEqual(["b", "a", "a"])
  })

  it.each([
    [["ab", "cb"], "b"],
    [["ab", "bc"], "c"],
    [["ab", "ac"], "c"],
    [["ab", "ba"], "a"],
  ])("after the promoted routes %j, a's task goes to %s", (promoted, expected) => {
    const changes = promoted.map(([from, to]) => ({ kind: "route", domain: "code", from, to }))
    expect(chosen({}, {}, changes.reduce(withChange, FIRST_POLICY)).agent.name).toBe(expected)
  })

  it("bundles tools by school role and task role", () => {
    const tools = (school, role) => capabilityOf({}, school, role, FIRST_POLICY).allowed_tools
    expect(tools("student", "coder")).toEqual(["read", "search", "edit", "shell"])
    expect(tools("teacher", "coder")).toContain("web")
    expect(tools("faculty", "reviewer")).not.toContain("edit")
  })
})

describe("the router", () => {
  const picks = (experience, wanted = task, agents = AGENTS.slice(0, 2)) =>
    Array.from(
      { length: 100 },
      (_, seed) => route(agents, wanted, { lessons: experience, firstScores: new Map() }, `${seed}`).name,
    )
  const shareOfB = (...args) => picks(...args).filter((name) => name === "b").length

  it("repeats its choice for a seed, and explores across seeds", () => {
    const even = [...lessons("a", 2, 60), ...lessons("b", 2, 60)]
    expect(picks(even)).toEqual(picks(even))
    expect(shareOfB(even)).toBeGreaterThan(30)
    expect(shareOfB(even)).toBeLessThan(70)
  })

  it("prefers the cheaper of two equals, and the better over the cheaper", () => {
    expect(shareOfB([...lessons("a", 40, 80), ...lessons("b", 40, 80, { usd: 0.1 })])).toBeGreaterThan(90)
    expect(shareOfB([...lessons("a", 40, 90), ...lessons("b", 40, 40, { usd: 0.1 })])).toBeLessThan(10)
  })

  it.each([[{ domain: "docs" }], [{ difficulty: "hard" }]])("learns that another agent is best for %o", (other) => {
    const experience = [
      ...lessons("a", 150, 90),
      ...lessons("b", 150, 40),
      ...lessons("a", 150, 30, other),
      ...lessons("b", 150, 90, other),
    ]
    expect(shareOfB(experience)).toBeLessThan(10)
    expect(shareOfB(experience, { ...task, ...other })).toBeGreaterThan(90)
  })
})
