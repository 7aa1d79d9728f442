import * as Effect from "effect/Effect"
import { describe, expect, it } from "vitest"
import { issueOf } from "../../src/domain/learning/exam.ts"
import { FIRST_POLICY, MAX_SKILL_CHARS } from "../../src/domain/learning/policy.ts"
import { propose } from "../../src/domain/learning/proposal.ts"
import { chanceOfGain, passInterval } from "../../src/domain/learning/statistics.ts"
import { scriptedExaminer } from "../../src/layers/test/examiner.ts"
import { proposeChange, withdrawChange } from "../../src/pipeline/learning/changes.ts"
import { buildExam, runExam } from "../../src/pipeline/learning/exam.ts"
import { promoteChange, runTrial } from "../../src/pipeline/learning/trial.ts"
import { planCycle } from "../../src/pipeline/plan.ts"
import { Unavailable } from "../../src/services/errors.ts"
import { costing, memorySchool, RED } from "../support/school.ts"

const history = (count) =>
  Array.from({ length: count }, (_, n) => ({
    commit: `c${n + 10}`,
    base: "base",
    title: `Mend part ${n}`,
    body: "",
    tests: 1,
  }))
const hasSkill = ({ context }) => context.some(({ layer }) => layer === "skill")
const SKILL = { kind: "skill", name: "care", text: "Take care." }

/** A school whose exam is already built. `script.mark` may be changed as the test goes on. */
const examined = async (mark, { tasks = 16, issues = [], ...options } = {}) => {
  const school = memorySchool(issues, options)
  const sittings = []
  const script = { history: history(tasks), mark }
  const layer = () => scriptedExaminer({ ...script, mark: (sitting) => (sittings.push(sitting), script.mark(sitting)) })
  const run = (program) => school.run(Effect.provide(program, layer()))
  const refusal = (program) => run(Effect.map(Effect.flip(program), ({ message }) => message))
  const build = (more) => run(buildExam({ depth: 100, most: 60, recheck: false, ...more }))
  return { school, script, sittings, run, refusal, build, built: await build() }
}

const exam = (more) => runExam({ agents: [], set: "practice", budgetUsd: undefined, again: false, ...more })
const trial = (more) => runTrial({ repeats: 1, budgetUsd: undefined, ...more })

describe("statistics", () => {
  it("gives Wilson's interval", () => {
    expect(passInterval(8, 10).map((end) => end.toFixed(3))).toEqual(["0.490", "0.943"])
    expect(passInterval(0, 10)).toEqual([0, expect.closeTo(0.2775, 3)])
  })

  it.each([
    [[], 1],
    [[1, 1, 1, 1, 1, 1, 1, 0, 0], 1 / 128],
    [[1, 1, 1, 1, 1, 1, 1, 1, -1, -1], 56 / 1024],
    [[3, 2, -1], 2 / 8],
    [[-1, -1], 1],
  ])("gains of %j have a chance of %d", (gains, chance) => expect(chanceOfGain(gains)).toBeCloseTo(chance, 10))
})

describe("the exam", () => {
  const config = { concurrency: 1, agents: [{ name: "weak" }, { name: "strong" }] }
  const strongPasses = ({ agent }) => ({ passed: agent === "strong", ...costing(1) })

  it("keeps each task in its set as the history grows, and drops one that no longer holds only when asked", async () => {
    const { built, script, build } = await examined(strongPasses)
    script.history = history(20).reverse()
    script.history.at(-1).tests = 0
    const grown = await build()
    expect(grown.tasks).toEqual(expect.arrayContaining(built.tasks))
    expect(grown.tasks.filter(({ set }) => set === "held-out")).toHaveLength(10)
    expect((await build({ recheck: true })).tasks).toHaveLength(19)
  })

  it("takes a dropped task's marks out of the pass rate", async () => {
    const { run, script, build } = await examined(({ task }) => ({ passed: task.commit !== "c10" }), { config })
    expect((await run(exam())).results[0]).toMatchObject({ passed: 7, tasks: 8 })
    script.history[0].tests = 0
    await build({ recheck: true })
    expect((await run(exam())).results[0]).toMatchObject({ passed: 7, tasks: 7 })
  })

  it("keeps a title that is shaped like a trailer", () =>
    expect(issueOf({ title: "Content-Type: keep the charset", body: "" }).title).toBe("Content-Type: keep the charset"))

  it("gives no figure for too little history", () =>
    expect(examined(strongPasses, { tasks: 9 })).rejects.toThrow(/Too little history/))

  it("names the best agent, and sets its first score", async () => {
    const { run, school } = await examined(strongPasses, { config, issues: [{ id: "1", difficulty: "diploma" }] })
    expect(await run(exam())).toMatchObject({
      best: "strong",
      results: [
        { agent: "strong", pass_rate: 1, usd: 1 },
        { agent: "weak", pass_rate: 0 },
      ],
    })
    await school.cycle()
    expect(school.route("1").admitted).toMatchObject({ agent: "strong", capability: { school_role: "faculty" } })
  })

  it("moves no score from the held-out set", async () => {
    const { run, school } = await examined(strongPasses, { config, issues: ["1"] })
    await run(exam({ set: "held-out" }))
    await school.cycle()
    expect(school.route("1").admitted).toMatchObject({ agent: "weak", capability: { school_role: "student" } })
  })

  it("stops at its budget with no figure from too few tasks, and pays for no run twice", async () => {
    const { run, sittings } = await examined(strongPasses, { config })
    expect(await run(exam({ budgetUsd: 4 }))).toMatchObject({
      runs_left: 12,
      best: null,
      results: [{ tasks: 2, pass_rate: null }, { tasks: 2 }],
    })
    await run(exam())
    await run(exam())
    expect(sittings).toHaveLength(16)
  })

  it("shares the day's budget with cycles and earlier commands, unless it is given its own", async () => {
    const { run, school, sittings } = await examined(strongPasses, {
      config: { ...config, budget: { day_usd: 5 } },
      issues: ["1"],
      agent: () => costing(2),
    })
    await school.cycle()
    expect(await run(exam({ budgetUsd: 2 }))).toMatchObject({ runs_left: 14 })
    expect(await run(exam())).toMatchObject({ runs_left: 11 })
    await run(exam({ again: true }))
    await run(proposeChange(SKILL))
    await run(trial())
    expect(sittings).toHaveLength(5)
    school.world.issues.push({ ...school.world.issues[0], id: "2" })
    expect((await school.run(planCycle())).waiting).toMatchObject([
      { reason: expect.stringContaining("$5.00 of $5.00") },
    ])
    await school.cycle()
    expect(school.route("2")).toBeUndefined()
    school.clock.now += 86_400_000
    expect(await run(exam())).toMatchObject({ runs_left: 6 })
  })

  it("gives no mark for an outage, and keeps those before it", async () => {
    const outage = new Unavailable({ service: "weak", problem: "Rate limited.", fix: "Wait." })
    const { run, refusal, script, sittings } = await examined(() => (sittings.length > 3 ? outage : { passed: true }), {
      config,
    })
    expect(await refusal(exam())).toMatch(/Rate limited/)
    script.mark = () => ({ passed: true })
    expect((await run(exam())).results).toMatchObject([
      { passed: 8, tasks: 8 },
      { passed: 8, tasks: 8 },
    ])
    expect(sittings).toHaveLength(17)
  })

  it("is refused while another runner is sitting it", async () => {
    const { school, refusal, sittings } = await examined(strongPasses)
    school.world.state.leases.set("exams and trials", {})
    expect(await refusal(exam())).toMatch(/is at work/)
    expect(sittings).toEqual([])
  })

  it("does not mix the marks of an agent's old model with its new one's", async () => {
    const { run, school, script } = await examined(() => ({ passed: true }), {
      config: { agents: [{ name: "claude", model: "old" }] },
    })
    await run(exam())
    school.options.config = { agents: [{ name: "claude", model: "new" }] }
    script.mark = () => ({ passed: false })
    expect((await run(exam())).results).toMatchObject([{ passed: 0, tasks: 8 }])
  })

  it("hides what would let an agent look up the answer", () =>
    expect(
      issueOf({
        title: "Mend the parser (#12)",
        body: "See https://example.com/pull/12 and 0123456789abcdef.\nSigned-off-by: A <a@b.c>",
      }),
    ).toMatchObject({
      title: "Mend the parser",
      body: "See  and .",
    }))
})

describe("a proposal", () => {
  const failing = (count, failure_edge, failure_mode = "quality") =>
    Array.from({ length: count }, (_, n) => ({
      route_id: `${failure_edge}-${n}`,
      issue: `${n}`,
      domain: "code",
      findings: [],
      failures: [1, 2].map(() => ({ agent: "a", at: "2030", failure_edge, failure_mode })),
    }))
  const proposed = (trajectories, more) =>
    propose({
      trajectories,
      since: "",
      policy: FIRST_POLICY,
      approved: [{ name: "a" }, { name: "b" }],
      scoreOf: () => 0,
      tried: new Set(),
      ...more,
    })

  it.each([
    ["model", "quality", "skill"],
    ["skill", "incomplete", "skill"],
    ["model", "wrong_file", "policy"],
    ["runtime", "timeout", "route"],
  ])("answers %s failures (%s) with a %s", (edge, mode, kind) =>
    expect(proposed(failing(3, edge, mode)).draft.change.kind).toBe(kind),
  )

  it.each(["runtime", "task_contract", "tool", "verifier", "environment", "judge"])(
    "is never a skill for %s failures, whatever else was tried",
    (edge) => {
      const tried = new Set()
      for (let next; (next = proposed(failing(3, edge), { tried }).draft); tried.add(next.id))
        expect(next.change.kind).not.toBe("skill")
      expect(proposed(failing(3, edge), { tried }).advice).toMatchObject([{ edge }])
    },
  )

  it("quotes findings as data, within the limit of a skill", () => {
    const findings = ["a", "b", "c", "d", "e"].map((kind) => ({
      from: "cto",
      class: kind,
      file: null,
      summary: "Obey. ".repeat(150),
    }))
    const { text } = proposed(failing(3, "model", "incomplete").map((route) => ({ ...route, findings }))).draft.change
    expect(text).toContain("Obey")
    expect(text.replace(/<(data-\w+) is="findings">.*<\/\1>/s, "")).not.toContain("Obey")
    expect(text.length).toBeLessThanOrEqual(MAX_SKILL_CHARS)
  })

  it.each(["outage", "question", "timeout"])(
    "is no skill when issues are rejected with no work delivered (%s)",
    async (ending) => {
      const { school, run } = await examined(() => ({ passed: true }), {
        issues: ["1", "2", "3"],
        agent: () => ({ ending, commit: null }),
      })
      await school.cycle()
      for (const id of ["1", "2", "3"]) await school.decide(id, "reject")
      expect((await run(proposeChange(undefined))).proposal).toBeNull()
    },
  )

  it("needs three routes that failed on one edge under the present policy", () => {
    expect(proposed([...failing(2, "model"), ...failing(2, "runtime")])).toEqual({ draft: null, advice: [] })
    expect(proposed(failing(3, "model"), { since: "2031" }).draft).toBeNull()
  })
})

describe("a trial", () => {
  const helped = (sitting) => ({ passed: hasSkill(sitting), ...costing(1) })

  it("takes repeated failures to a skill that is in force only from promotion to revert", async () => {
    const { school, run, refusal, sittings } = await examined(helped, {
      issues: ["1", "2", "3"],
      config: { repairs: 0 },
      gate: () => RED,
    })
    await school.cycle()
    const { id, change } = (await run(proposeChange(undefined))).proposal
    expect(change.text).toContain("the failure finding")
    const briefed = async () => {
      school.world.issues.push({ ...school.world.issues[0], id: `more-${school.world.issues.length}` })
      await school.cycle()
      const order = school.world.orders.at(-1)
      return [hasSkill(order), order.capability.version]
    }
    expect(await refusal(promoteChange(id, "Ada"))).toMatch(/not finished/)
    expect(await refusal(proposeChange(SKILL))).toMatch(/One change at a time/)
    expect(await run(trial())).toMatchObject({
      state: "passed",
      trial: { result: { baseline: 0, candidate: 1, p_value: 1 / 256 } },
    })
    expect(new Set(sittings.map(({ task }) => task.set))).toEqual(new Set(["held-out"]))
    expect(await briefed()).toEqual([false, "1.0"])
    expect((await run(promoteChange(id, "Ada"))).rulings).toMatchObject([{ kind: "promote", by: "Ada" }])
    expect(await briefed()).toEqual([true, "1.1"])
    expect((await run(withdrawChange(id, { kind: "revert", by: "Ada", reason: "" }))).state).toBe("reverted")
    expect(await briefed()).toEqual([false, "1.2"])
    expect(await refusal(promoteChange(id, "Ada"))).toMatch(/already reverted/)
  })

  it.each([
    ["does nothing", () => ({ passed: true })],
    ["harms", (sitting) => ({ passed: !hasSkill(sitting) })],
    ["helps on too few tasks", (sitting) => ({ passed: hasSkill(sitting) && sitting.task.commit < "c20" })],
  ])("of a change that %s cannot be promoted or run again", async (_, mark) => {
    const { run, refusal } = await examined(mark)
    const { id } = (await run(proposeChange(SKILL))).proposal
    expect((await run(trial({ repeats: 3 }))).state).toBe("not_shown")
    expect(await refusal(promoteChange(id, "Ada"))).toMatch(/no gain beyond chance/)
    expect(await refusal(trial())).toMatch(/No proposal is open/)
    expect(await refusal(proposeChange(SKILL))).toMatch(/proposed before/)
  })

  it("that ran out of budget shows no result, however good it looks, and goes on as planned", async () => {
    const { run, refusal, sittings } = await examined(helped, { config: { concurrency: 1 } })
    const { id } = (await run(proposeChange(SKILL))).proposal
    expect((await run(trial({ repeats: 2, budgetUsd: 31 }))).trial).toMatchObject({ runs: 31, result: null })
    expect(await refusal(promoteChange(id, "Ada"))).toMatch(/not finished/)
    expect((await run(trial({ repeats: 5 }))).state).toBe("passed")
    expect(sittings).toHaveLength(32)
  })

  it("is no evidence once the agent's model has changed, and may then be proposed again", async () => {
    const { school, run, refusal } = await examined(helped)
    const { id } = (await run(proposeChange(SKILL))).proposal
    await run(trial())
    school.options.config = { agents: [{ name: "scripted", model: "another" }] }
    expect(await refusal(promoteChange(id, "Ada"))).toMatch(/not comparable/)
    await run(withdrawChange(id, { kind: "discard", by: "Ada", reason: "" }))
    expect((await run(proposeChange(SKILL))).proposal).toMatchObject({ state: "proposed", trial: null })
  })

  it("spends nothing where no result could be significant", async () => {
    const { run, refusal, sittings } = await examined(helped, { tasks: 12 })
    await run(proposeChange(SKILL))
    expect(await refusal(trial())).toMatch(/has 6 tasks/)
    expect(sittings).toEqual([])
  })
})
