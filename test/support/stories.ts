import * as Effect from "effect/Effect"
import { beadOf } from "../../src/domain/names.ts"
import { fold } from "../../src/domain/route/fold.ts"
import { Journal } from "../../src/services/journal.ts"
import { Lease } from "../../src/services/lease.ts"
import { stateOf } from "./seed.ts"

// Made-up journals, one for each way that a route can stand. No agent or judge produced them.

const BASE = "4f1c9b27d0a35e68b7c2f19a04d6e8b35a7c90d1"
const MINUTE = 60_000

const usage = (ms, usd) => ({ ms, usd, input_tokens: Math.round(ms / 9), output_tokens: Math.round(ms / 80) })
const diagnosis = (failure_edge, failure_mode, next_action) => ({ failure_edge, failure_mode, next_action })

const CHECKS = {
  baseline: "214 tests pass at the base",
  candidate: "216 tests pass, and lint is no worse",
  held: "the base's 214 tests pass on the change's source",
  proof: "2 new tests fail on the base and pass on the change",
  census: "every test that passed at the base still runs",
  secrets: "no credential in the diff",
}

const gateOf = (project_gate, reason, changed = {}, findings = []) => ({
  project_gate,
  reason,
  needs_human: findings.some(({ settledBy }) => settledBy === "person"),
  environment: "host",
  checks: Object.entries(CHECKS).map(([name, detail]) => ({ name, status: "pass", detail, ...changed[name] })),
  findings,
  signals: [],
})

const GATES = {
  pass: gateOf("pass", "all checks passed, and 2 new tests show the change"),
  red: gateOf(
    "fail",
    "1 test that passed at the base now fails",
    { candidate: { status: "fail", detail: "1 of 216 tests fails" } },
    [
      {
        check: "candidate",
        kind: "failing",
        settledBy: "author",
        summary: "rounds half to even fails",
        advice: "Make it pass without changing the test.",
        file: "test/money.test.ts",
        line: 41,
        excerpt: "expected 2.34, received 2.35",
      },
    ],
  ),
  moved: gateOf(
    "fail",
    "an old test now expects something else",
    { held: { status: "needs_human", detail: "1 of the base's tests fails on the change's source" } },
    [
      {
        check: "held",
        kind: "expectation",
        settledBy: "person",
        summary: "the expectation of an old test moved",
        advice: "If the new behaviour is meant, approve it or add the label behavior-change.",
        file: "test/dates.test.ts",
        line: 18,
        test: "a due date on a weekend",
        excerpt:
          '-  expect(dueDate("2026-03-07")).toBe("2026-03-07")\n+  expect(dueDate("2026-03-07")).toBe("2026-03-09")',
      },
    ],
  ),
  unavailable: {
    ...gateOf("unavailable", "no test passes, at the base or on the change"),
    checks: [
      { name: "baseline", status: "unavailable", detail: "the database did not start" },
      { name: "candidate", status: "skipped", detail: "there is no baseline" },
    ],
  },
  report: { ...gateOf("not_applicable", "the issue asks for a report"), checks: [] },
}

/** Writes one route's events in order, with a clock that moves as the steps take their time. */
const journal = ({
  issue,
  title = "Totals are off by a cent",
  agent = "claude",
  domain = "backend",
  generation = 1,
  at = Date.now() - 60 * MINUTE,
  usd = 0.62,
  url = null,
  branch = `school/issue-${issue}`,
  deliverable = "change",
  commit = "9be07c41a2d85f36c0e1b49d7a2f63e58c1d04b7",
  base = BASE,
  bead = beadOf(issue, generation),
}) => {
  const events = []
  let now = at
  let work = ""
  let rounds = 0
  const add = (type, fields, ms = 200) => void events.push({ type, at: new Date((now += ms)).toISOString(), ...fields })
  const cycle = "loop-20270104-0200-k3f9"
  const classification = {
    intent: "debug",
    domain,
    difficulty: "medium",
    primary_workflow: "ce-debug",
    overlays: ["test-first"],
    route_reason: "the label bug, and a failing example in the body",
  }
  const capability = {
    version: "1",
    school_role: "teacher",
    task_role: "coder",
    profile: null,
    skills: ["debugging"],
    allowed_tools: [],
    hermes_toolsets: [],
    gate_min: 50,
    gate_max: 74,
    escalation: [],
  }
  add("Opened", { bead, issue, generation, title, labels: ["bug"], url, bd_id: null, repository: "acme/ledger" })
  add("Classified", { classification, deliverable })
  add("Planned", { plan_id: null, plan_unit: null, wayfinder_id: null, knowledge_anchor: null })
  add("Admitted", { agent, capability, reason: "its score of 68 admits it to a medium task" })
  const steps = {
    events,
    add,
    start: (dispatcher = "local") => {
      work = `${bead}-r${++rounds}`
      const crew_id = dispatcher === "local" ? null : `fm-k3f9-${bead}`
      add("Dispatched", {
        dispatch: { id: work, dispatcher, agent, cycle, crew_id, base_ref: "main", base, start: base, parents: [base] },
        context: [
          { layer: "L0", status: "ok", detail: "", sources: ["src/money.ts", "test/money.test.ts"], tokens: 1840 },
          { layer: "L2", status: "empty", detail: "no like route yet", sources: [], tokens: 0 },
        ],
      })
      add("Started", { work, runtime: {} })
    },
    end: (ending, note = "", rest = {}) =>
      add(
        "Returned",
        { work, outcome: { ending, note, usage: usage(4.2 * MINUTE, usd), runtime: {}, ...rest } },
        4.2 * MINUTE,
      ),
    deliver: (gate) => {
      steps.start()
      steps.end("done")
      add("Captured", { work, commit: deliverable === "report" ? null : commit, report_ref: `runs/${work}/report.md` })
      add("Verified", { work, gate, ms: 48_000 }, 48_000)
    },
    sense: (reading) => add("Sensed", { work, reading, ms: 31_000 }),
    judge: (role, verdict, score, findings = []) =>
      add(
        "Judged",
        { work, role, review: { verdict, score, findings, reason: "", usage: usage(26_000, usd && 0.07) } },
        26_000,
      ),
    pass: (findings = []) => {
      steps.sense(
        findings.length === 0 ? { status: "pass", reason: "", findings } : { status: "findings", reason: "", findings },
      )
      steps.judge("cto", "PASS", 88, [
        {
          severity: "LOW",
          class: "naming",
          file: "src/money.ts",
          summary: "The helper's name does not say that it rounds.",
        },
      ])
      steps.judge("coo", "PASS", 92)
    },
    publish: (draft = false) => {
      add("Published", { branch: draft ? branch.replace("school/", "school/draft/") : branch, commit, draft })
      add("Presented", { pull_request: url === null ? null : { number: 412, url } })
    },
    learn: (score) =>
      add("Learned", {
        lesson: { attempt: 1, agent, domain, difficulty: "medium", score, source: "school", ms: 5 * MINUTE, usd },
        learning_ref: null,
      }),
    accept: () => {
      add("Accepted", { work })
      if (deliverable === "change") steps.publish()
      steps.learn(90)
    },
    fail: () =>
      add("AttemptFailed", {
        cycle,
        reason: `the gate failed: ${GATES.red.reason}`,
        diagnosis: diagnosis("model", "quality", "retry_same"),
        feedback: [],
      }),
    block: (on, reason, edge) =>
      add("Blocked", { on, reason, diagnosis: diagnosis(edge, "incomplete", "human_decision") }),
    pause: (reason, mode) =>
      add("Paused", {
        cycle,
        reason,
        diagnosis: diagnosis("environment", mode, "repair_runtime"),
        retry_at: null,
        redo: true,
      }),
    decide: (kind, text = "") => {
      add("Decided", { decision: { id: `${bead}-${kind}`, kind, by: "maintainer", text, commit } }, 5 * MINUTE)
      add("Presented", { pull_request: null })
      add("Learned", { lesson: null, learning_ref: null })
    },
  }
  return steps
}

const STORIES = {
  accepted: (j, { findings }) => [j.deliver(GATES.pass), j.pass(findings), j.accept()],
  merged: (j) => [j.deliver(GATES.pass), j.pass(), j.accept(), j.decide("merged")],
  repaired: (j) => [
    j.start("firstmate"),
    j.end("timeout", "no status line for 15 minutes", { teardown_ok: true }),
    j.add("FellBack", { reason: "timeout", detail: "the crew did not finish, so the local agent takes over" }),
    j.deliver(GATES.red),
    j.add("RepairAsked", { cause: "findings", reason: GATES.red.reason, feedback: [] }),
    j.deliver(GATES.pass),
    j.pass([
      {
        severity: "MEDIUM",
        class: "edge-case",
        file: "src/export.ts",
        summary: "An empty ledger is not covered by a test.",
      },
    ]),
    j.accept(),
  ],
  moved: (j) => [j.deliver(GATES.moved), j.pass(), j.block("gate", GATES.moved.reason, "verifier"), j.publish(true)],
  unverified: (j) => [
    j.deliver(GATES.unavailable),
    j.sense({ status: "skipped", reason: "entire is not installed", findings: [] }),
    j.judge("cto", "PASS", 74),
    j.judge("coo", "PASS", 80),
    j.block("gate", GATES.unavailable.reason, "environment"),
    j.publish(true),
  ],
  split: (j) => [
    j.deliver(GATES.pass),
    j.judge("cto", "PASS", 85, [
      {
        severity: "HIGH",
        class: "security",
        file: "src/import.ts",
        summary: "The file name reaches the shell unquoted.",
      },
    ]),
    j.judge("coo", "PASS", 81),
    j.block("disagreement", "the CTO failed it and the COO passed it", "judge"),
    j.publish(true),
  ],
  question: (j) => [
    j.start(),
    j.end("question", "Should a refund in another currency use the rate of the sale or today's?"),
    j.block("question", "the agent needs a decision", "task_contract"),
  ],
  login: (j) => [
    j.start(),
    j.end("outage", "401 from the provider", { auth: true }),
    j.pause("claude is not logged in", "auth"),
  ],
  report: (j) => [j.deliver(GATES.report), j.pass(), j.accept()],
  working: (j) => [j.start()],
  retrying: (j) => [j.deliver(GATES.red), j.fail(), j.learn(10)],
  failed: (j) => [
    j.deliver(GATES.red),
    j.fail(),
    j.deliver(GATES.red),
    j.fail(),
    j.add("Presented", { pull_request: null }),
    j.learn(10),
  ],
  cancelled: (j) => [j.start(), j.decide("cancel")],
}

export const STORY_NAMES = Object.keys(STORIES)

/** The route that a story leaves. Its `events` are the journal. */
export const routeOf = (story, options = {}) => {
  const steps = journal({ issue: story, ...(story === "report" ? { deliverable: "report" } : {}), ...options })
  STORIES[story](steps, options)
  return fold(steps.events)
}

/** Appends these routes' journals to the repository's state. */
export const storeRoutes = (repo, routes, config = {}) =>
  Effect.forEach(routes, ({ opened, events }) =>
    Effect.scoped(
      Effect.gen(function* () {
        const claim = yield* (yield* Lease).claim(opened.issue)
        yield* (yield* Journal).append(claim, opened.bead, events)
      }),
    ),
  ).pipe(Effect.provide(stateOf(repo, config)), Effect.runPromise)
