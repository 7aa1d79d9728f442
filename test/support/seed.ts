import { createHash } from "node:crypto"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { beadOf, branchOf, cycleIdOf } from "../../src/domain/names.ts"
import { baseLayer } from "../../src/layers/base.ts"
import { StateLive } from "../../src/layers/state/index.ts"
import { makeWriteAhead } from "../../src/layers/state/write-ahead.ts"
import { Journal } from "../../src/services/journal.ts"

const HOUR = 3_600_000
const ROUTES_PER_CYCLE = 5
const DOMAINS = ["code-implementation", "debugging", "testing", "docs"]
const sha = (text) => createHash("sha1").update(text).digest("hex")
const usage = (ms, usd) => ({ ms, usd, input_tokens: ms, output_tokens: Math.round(ms / 20) })

const gateOf = (passed) => ({
  project_gate: passed ? "pass" : "fail",
  reason: passed ? "212 tests pass, and a new one shows the change" : "parses an empty list fails on the change",
  needs_human: false,
  environment: "host",
  checks: ["baseline", "candidate", "held", "proof", "census", "secrets"].map((name) => ({
    name,
    status: passed || name !== "candidate" ? "pass" : "fail",
    detail: `${name}: 212 tests ran`,
  })),
  findings: [],
  signals: [],
})

/**
 * The journal of one made-up route, as the batches in which a cycle appends it. `end` is `closed`, `failed`,
 * `accepted`, `retry` or `in_flight`.
 */
export const routeBatches = (issue, { end = "closed", start = Date.UTC(2026, 0, 1), cycle, number = 0 } = {}) => {
  let now = start
  const event = (type, fields) => ({ type, at: new Date((now += 5000)).toISOString(), ...fields })
  const bead = beadOf(issue, 1)
  const [agent, domain] = [number % 3 === 0 ? "codex" : "claude", DOMAINS[number % DOMAINS.length]]
  cycle ??= cycleIdOf(new Date(start).toISOString(), "seed")
  const base = sha("base")
  const learned = (attempt, score) =>
    event("Learned", {
      lesson: { attempt, agent, domain, difficulty: "easy", score, source: "school", ms: 90_000, usd: 0.4 },
      learning_ref: null,
    })
  const round = (attempt, passed) => {
    const work = `${cycle}-${bead}-${attempt}`
    const dispatch = { id: work, dispatcher: "local", agent, cycle, crew_id: null, base_ref: "main", base, start: base }
    const outcome = { ending: "done", note: "", usage: usage(60_000 + (number % 50) * 1000, 0.3), runtime: {} }
    return [
      [
        event("Dispatched", {
          dispatch: { ...dispatch, parents: [base] },
          context: [{ layer: "L0", status: "ok", detail: "2 files", sources: ["src/list.js"], tokens: 900 }],
        }),
      ],
      [event("Started", { work, runtime: {} })],
      [
        event("Returned", { work, outcome }),
        event("Captured", { work, commit: sha(work), report_ref: `runs/${work}/report.md` }),
      ],
      [event("Verified", { work, gate: gateOf(passed), ms: 12_000 })],
    ]
  }
  const failure = (attempt) => [
    ...round(attempt, false),
    [
      event("AttemptFailed", {
        cycle,
        reason: gateOf(false).reason,
        diagnosis: { failure_edge: "model", failure_mode: "quality", next_action: "retry_same" },
        feedback: [{ from: "gate", text: gateOf(false).reason }],
      }),
    ],
    [learned(attempt, 10), event("Presented", { pull_request: null })],
  ]
  const opening = [
    [
      event("Opened", {
        bead,
        issue,
        generation: 1,
        title: `Handle an empty list in parser ${number}`,
        labels: ["bug"],
        url: null,
        bd_id: null,
        repository: null,
      }),
      event("Classified", {
        classification: {
          intent: "debug",
          domain,
          difficulty: "easy",
          primary_workflow: "debug",
          overlays: [],
          route_reason: "labelled bug",
        },
        deliverable: "change",
      }),
      event("Planned", { plan_id: null, plan_unit: null, wayfinder_id: null, knowledge_anchor: null }),
      event("Admitted", {
        agent,
        reason: `${agent} has the best score in ${domain}`,
        capability: {
          version: "1",
          school_role: "student",
          task_role: "coder",
          profile: null,
          skills: [],
          allowed_tools: ["read", "edit", "shell"],
          hermes_toolsets: [],
          gate_min: 0,
          gate_max: 24,
          escalation: [],
        },
      }),
    ],
  ]
  if (end === "in_flight") return [...opening, ...round(1, true).slice(0, 2)]
  if (end === "retry") return [...opening, ...failure(1)]
  if (end === "failed") return [...opening, ...failure(1), ...failure(2)]
  const work = `${cycle}-${bead}-1`
  const judged = (role) => {
    const findings = [{ severity: "LOW", class: "naming", file: "src/list.js", summary: "`xs` could say more." }]
    const review = { verdict: "PASS", score: 70 + (number % 30), findings, reason: "", usage: usage(15_000, 0.05) }
    return [event("Judged", { work, role, review })]
  }
  const accepted = [
    ...opening,
    ...round(1, true),
    judged("cto"),
    judged("coo"),
    [event("Accepted", { work })],
    [event("Published", { branch: branchOf(issue, "final"), commit: sha(work), draft: false })],
    [event("Presented", { pull_request: null }), learned(1, 70 + (number % 30))],
  ]
  if (end === "accepted") return accepted
  return [
    ...accepted,
    [event("Decided", { decision: { id: `merged-${bead}`, kind: "merged", by: "a maintainer", text: "" } })],
    [event("Presented", { pull_request: null }), learned(1, 100)],
  ]
}

/** The live state of a test repository, with the layers under it. */
export const stateOf = (repo, config = {}) =>
  Layer.provideMerge(StateLive, baseLayer({ cwd: repo.dir, env: repo.env, config: { ...DEFAULT_CONFIG, ...config } }))

/**
 * Puts `count` made-up routes, `seed-1` and on, on the repository's `school-state`, in one commit. A cycle of five
 * ran each hour until `until`. By default nine in ten were merged and the rest failed; `end(number)` says otherwise.
 * Their commits do not exist, so give a cycle only finished ones.
 */
export const seedRoutes = (repo, count, { end = (n) => (n % 10 === 0 ? "failed" : "closed"), until } = {}) => {
  const writeAhead = makeWriteAhead(join(repo.dir, ".git/school/pending"))
  const last = until ?? Date.now() - 25 * HOUR
  for (let number = 1; number <= count; number++) {
    const issue = `seed-${number}`
    const start = last - Math.floor((count - number) / ROUTES_PER_CYCLE) * HOUR
    const id = (at) => sha(`${issue} ${at}`).slice(0, 12)
    const segments = routeBatches(issue, { end: end(number), start, number }).map((events, at) => ({
      id: id(at),
      after: at === 0 ? null : id(at - 1),
      issue,
      bead: beadOf(issue, 1),
      events,
    }))
    writeAhead.append("seed", issue, segments)
  }
  return Effect.runPromise(Effect.flatMap(Journal, ({ sync }) => sync).pipe(Effect.provide(stateOf(repo))))
}
