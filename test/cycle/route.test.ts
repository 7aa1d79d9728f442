import { describe, expect, test } from "vitest"
import { inTurn, memorySchool, NEEDS_PERSON, RED, SKIPPED, UNPROVEN, UNRUNNABLE } from "../support/school.ts"

const CRITICAL = { severity: "CRITICAL", class: "security", file: "a.js", summary: "It runs its input." }

test("an issue becomes an accepted branch, and a second cycle dispatches nothing", async () => {
  const school = memorySchool(["7"])
  const { cycle } = await school.cycle()
  expect(school.path("7").join(" ")).toBe(
    "classified planned ready claimed dispatched in_flight artifact_ready verified reviewed accepted",
  )
  const { attempt, envelope, crew } = school.view("7")
  expect([attempt, crew]).toEqual([1, undefined])
  expect(envelope).toMatchObject({
    route_id: "route-7",
    runtime: { dispatcher: "local", cycle_session_id: cycle },
    artifact: { branch: "school/issue-7", commit: school.world.state.branches.get("school/issue-7") },
    judgment: { accepted: true, score: 90 },
    outcome: { lifecycle: "completed", next_action: "close" },
  })
  expect((await school.cycle()).routes).toEqual([])
  expect(school.world.orders).toHaveLength(1)
})

test("the gate's findings go back to the agent, which builds on its own work", async () => {
  const school = memorySchool(["1"], { gate: inTurn(RED, {}) })
  await school.cycle()
  const [first, second] = school.world.orders
  expect(second.feedback).toEqual([{ from: "gate", text: expect.stringContaining("the failure finding") }])
  expect(second.dispatch).toMatchObject({ start: `commit-${first.dispatch.id}`, parents: ["base"] })
  expect(school.view("1")).toMatchObject({ state: "accepted", attempt: 1 })
  expect(school.world.reviews).toHaveLength(2)
})

test("a red change is retried from the new tip in the next cycle, and then fails", async () => {
  const school = memorySchool(["1"], { gate: () => RED })
  await school.cycle()
  expect(school.view("1")).toMatchObject({ state: "retry", attempt: 1 })
  expect(school.world.orders).toHaveLength(3)
  school.world.tip = "moved"
  await school.cycle()
  expect(school.world.orders[3]).toMatchObject({ attempt: 2, dispatch: { start: "moved" } })
  expect(school.view("1")).toMatchObject({
    state: "failed",
    attempt: 2,
    envelope: { outcome: { failure_edge: "model", next_action: "escalate" } },
  })
  await school.cycle()
  expect([school.world.orders.length, school.world.reviews.length, school.world.state.branches.size]).toEqual([6, 0, 0])
})

test.each([
  ["an empty change", { agent: () => ({ commit: null }) }, "failed"],
  ["an agent that gives up", { agent: () => ({ ending: "failed" }) }, "failed"],
  ["an agent that runs out of time", { agent: () => ({ ending: "timeout" }) }, "failed"],
  ["a mute judge", { judge: (role) => (role === "coo" ? { verdict: "not_run" } : {}) }, "retry"],
  ["a PASS with a CRITICAL finding", { judge: () => ({ findings: [CRITICAL] }) }, "failed"],
  ["a PASS with a score of 49", { judge: () => ({ score: 49 }) }, "failed"],
  ["a split verdict", { judge: (role) => (role === "cto" ? { verdict: "FAIL" } : {}) }, "blocked"],
  ["a skipped gate", { gate: () => SKIPPED }, "blocked"],
  ["a gate that needs a person", { gate: () => NEEDS_PERSON }, "blocked"],
])("%s is never accepted", async (_, script, state) => {
  const school = memorySchool([{ id: "1", labels: ["bug"] }], script)
  for (let cycles = 0; cycles < 3; cycles++) await school.cycle()
  expect(school.view("1")).toMatchObject({ state, envelope: { judgment: { accepted: false } } })
  expect([...school.world.state.branches.keys()]).toEqual(state === "blocked" ? ["school/draft/issue-1"] : [])
})

test("a mute judge uses no attempt, and only that judge is asked again", async () => {
  const coo = inTurn({ verdict: "not_run", reason: "it printed nothing" }, {})
  const school = memorySchool(["1"], { judge: (role) => (role === "coo" ? coo() : {}) })
  await school.cycle()
  expect(school.view("1")).toMatchObject({
    state: "retry",
    attempt: 0,
    envelope: { judgment: { coo_verdict: "not_run" }, outcome: { failure_edge: "judge" } },
  })
  await school.cycle()
  expect(school.view("1").state).toBe("accepted")
  expect([school.world.orders.length, school.world.reviews.map(({ role }) => role)]).toEqual([1, ["cto", "coo", "coo"]])
})

test("an unproven change is asked for a test once, then waits for a person", async () => {
  const school = memorySchool(["1"], { gate: () => UNPROVEN })
  await school.cycle()
  expect(school.world.orders).toHaveLength(2)
  expect(school.view("1")).toMatchObject({
    state: "blocked",
    attempt: 1,
    envelope: { outcome: { next_action: "human_decision" } },
  })
})

test("a strict gate that cannot run fails the issue at once, and not the agent", async () => {
  const school = memorySchool(["1"], { gate: () => UNRUNNABLE })
  await school.cycle()
  expect(school.world.orders).toHaveLength(1)
  expect(school.view("1")).toMatchObject({ state: "failed", envelope: { outcome: { failure_edge: "verifier" } } })
})

test("a labelled research issue delivers a report and no branch", async () => {
  const school = memorySchool([{ id: "1", labels: ["research"] }], { gate: () => RED })
  await school.cycle()
  expect(school.view("1")).toMatchObject({ state: "accepted", gate: { project_gate: "not_applicable" } })
  expect(school.world.state.branches.size).toBe(0)
  expect((await school.decide("1", "approve")).state).toBe("closed")
})

describe("a person's decision", () => {
  test("an answer resumes the agent that asked, on its own work", async () => {
    const school = memorySchool(["1"], { agent: inTurn({ ending: "question", note: "Which port?" }, {}) })
    await school.cycle()
    await school.cycle()
    expect(school.route("1").transitions.at(-1)).toMatchObject({ to: "blocked", reason: "scripted asks: Which port?" })
    await school.decide("1", "fix", "Use 8080.")
    await school.cycle()
    const [asked, answered] = school.world.orders
    expect(answered).toMatchObject({
      feedback: [{ from: "person", text: "Use 8080." }],
      dispatch: { start: `commit-${asked.dispatch.id}` },
    })
    expect(school.view("1")).toMatchObject({ state: "accepted", attempt: 1 })
  })

  test("approve waives the gate, keeps its evidence, and turns the draft into the branch", async () => {
    const school = memorySchool(["1"], { gate: () => NEEDS_PERSON })
    await school.cycle()
    await school.decide("route-1", "approve")
    expect(school.view("1")).toMatchObject({ state: "accepted", gate: { project_gate: "fail" } })
    expect([...school.world.state.branches.keys()]).toEqual(["school/issue-1"])
  })

  test("a waiver does not carry over to the next commit", async () => {
    const school = memorySchool(["1"], { gate: () => NEEDS_PERSON })
    await school.cycle()
    await school.decide("1", "approve")
    const approved = school.world.state.branches.get("school/issue-1")
    await school.decide("1", "fix", "More.")
    await school.cycle()
    expect(school.view("1").state).toBe("blocked")
    expect(school.world.state.branches.get("school/issue-1")).toBe(approved)
    await school.decide("1", "approve")
    expect(school.world.commits.get(school.world.state.branches.get("school/issue-1"))).toEqual([approved])
  })

  test("approve cannot overrule a judge or a red gate", async () => {
    const split = memorySchool(["1"], { judge: (role) => (role === "cto" ? { verdict: "FAIL" } : {}) })
    const red = memorySchool(["1"], { gate: () => RED })
    await Promise.all([split.cycle(), red.cycle()])
    await expect(split.decide("1", "approve")).rejects.toThrow("a judge failed it")
    await expect(red.decide("1", "approve")).rejects.toThrow("no draft")
  })

  test("retry assesses an unverified draft again without running the agent", async () => {
    const school = memorySchool(["1"], { gate: inTurn(SKIPPED, {}) })
    await school.cycle()
    await school.decide("1", "retry")
    await school.cycle()
    expect(school.view("1")).toMatchObject({ state: "accepted", gate: { project_gate: "pass" } })
    expect([school.world.orders.length, [...school.world.state.branches.keys()]]).toEqual([1, ["school/issue-1"]])
  })

  test("retry after reject opens a new route and keeps the old one", async () => {
    const school = memorySchool(["1"])
    await school.cycle()
    await school.decide("1", "reject", "Wrong approach.")
    await school.decide("1", "retry")
    await school.cycle()
    expect([...school.world.state.routes].map(([bead, { state }]) => [bead, state])).toEqual([
      ["1", "failed"],
      ["1+2", "accepted"],
    ])
    expect(school.world.state.branches.get("school/issue-1")).toBe(school.view("1").envelope.artifact.commit)
  })

  test("an issue that is cancelled before it starts is never run", async () => {
    const school = memorySchool(["1"])
    await school.decide("1", "cancel")
    await school.cycle()
    expect([school.view("1").envelope.outcome.lifecycle, school.world.orders]).toEqual(["skipped", []])
  })

  test("an instruction from the tracker is acted on once, however often it is listed", async () => {
    const school = memorySchool(["1"], { gate: inTurn({}, RED), config: { repairs: 0 } })
    await school.cycle()
    const accepted = school.world.state.branches.get("school/issue-1")
    school.world.instructions.push({
      issue: "1",
      decision: { id: "comment-9", kind: "fix", by: "maintainer", text: "Rename it." },
    })
    await school.cycle()
    await school.cycle()
    expect([school.world.orders.length, school.view("1").state]).toEqual([2, "blocked"])
    expect(school.world.state.branches.get("school/issue-1")).toBe(accepted)
  })

  test("a commit that a person pushes during a repair is kept", async () => {
    const school = memorySchool(["1"])
    await school.cycle()
    await school.decide("1", "fix", "Rename it.")
    school.options.judge = () => void school.world.state.branches.set("school/issue-1", "theirs")
    await school.cycle()
    expect(school.view("1").state).toBe("accepted")
    expect(school.world.commits.get(school.world.state.branches.get("school/issue-1"))).toEqual(["theirs"])
  })

  test("a branch of the same name that is not ours is never moved", async () => {
    const school = memorySchool(["1"])
    school.world.state.branches.set("school/issue-1", "theirs")
    await school.cycle()
    expect([school.view("1").state, school.world.state.branches.get("school/issue-1")]).toEqual(["retry", "theirs"])
    school.world.state.branches.clear()
    await school.cycle()
    expect([school.view("1").state, school.world.orders.length]).toEqual(["accepted", 1])
  })
})
