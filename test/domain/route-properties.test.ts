import * as Arbitrary from "effect/Arbitrary"
import * as fc from "effect/FastCheck"
import * as S from "effect/Schema"
import { expect, test } from "vitest"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { Capability, Envelope } from "../../src/domain/envelope.ts"
import { NO_USAGE } from "../../src/domain/evidence.ts"
import { unchecked } from "../../src/domain/gate/result.ts"
import { apply, openRoute } from "../../src/domain/route/fold.ts"
import { openingOf } from "../../src/domain/route/opening.ts"
import { OWNERS } from "../../src/domain/route/ownership.ts"
import { envelopeOf } from "../../src/domain/route/view.ts"

const at = "2030-01-01T00:00:00.000Z"
const issue = { id: "1", title: "Fix it", body: "", labels: [], dependsOn: [] }
const OPENING = openingOf(issue, {
  generation: 1,
  at,
  repository: null,
  config: DEFAULT_CONFIG,
  redact: (text) => text,
})
const [capability] = fc.sample(Arbitrary.make(Capability), { seed: 1, numRuns: 1 })
const diagnosis = { failure_edge: "model", failure_mode: "quality", next_action: "retry_same" }

const often = (usual, ...others) => fc.oneof({ arbitrary: fc.constant(usual), weight: 5 }, fc.constantFrom(...others))
const shape = (type, fields = {}) =>
  fc.record({
    type: fc.constant(type),
    ...Object.fromEntries(
      Object.entries(fields).map(([key, value]) => [key, value instanceof fc.Arbitrary ? value : fc.constant(value)]),
    ),
  })
const usage = fc.nat(5000).map((ms) => ({ ...NO_USAGE, ms }))
const work = often("current", "stale")
const judged = (role) =>
  shape("Judged", {
    work,
    role,
    review: fc.record({
      verdict: often("PASS", "FAIL", "not_run"),
      score: often(80, 0, 49, 50, 100),
      findings: often([], [{ severity: "HIGH", class: "bug", file: null, summary: "" }]),
      reason: fc.constant(""),
      usage,
    }),
  })

const USUAL_ORDER = [
  shape("Admitted", { agent: "a", capability, reason: "" }),
  shape("Dispatched", {
    dispatch: {
      dispatcher: "local",
      agent: "a",
      cycle: "c",
      crew_id: null,
      base_ref: "main",
      base: "b",
      start: "b",
      parents: [],
    },
    context: [],
  }),
  shape("Started", { work, runtime: { hermes_session_id: "h" } }),
  shape("Returned", {
    work,
    outcome: fc.record({
      ending: often("done", "failed", "outage", "question"),
      note: fc.constant(""),
      usage,
      runtime: fc.constant({}),
    }),
  }),
  shape("Captured", { work, commit: often("c1", null), report_ref: null }),
  shape("Verified", {
    work,
    ms: 5,
    gate: often("pass", "fail", "skipped", "unavailable").map((answer) => unchecked(answer, "")),
  }),
  shape("Sensed", { work, ms: 1, reading: { status: "pass", reason: "", findings: [] } }),
  judged("cto"),
  judged("coo"),
  shape("Accepted", { work }),
  shape("Published", { branch: "school/issue-1", commit: "c1", draft: false }),
]
const anyEvent = fc.oneof(
  ...USUAL_ORDER,
  fc.constantFrom(...OPENING),
  shape("RepairAsked", { cause: "findings", reason: "", feedback: [] }),
  shape("FellBack", { reason: "timeout", detail: "" }),
  shape("Paused", { cycle: "c", reason: "", diagnosis, retry_at: null, redo: fc.boolean() }),
  shape("AttemptFailed", { cycle: "c", reason: "", diagnosis, feedback: [] }),
  shape("Blocked", { on: often("gate", "question", "budget"), reason: "", diagnosis }),
  shape("Decided", {
    decision: fc
      .constantFrom("approve", "merged", "fix", "retry", "merged", "reject", "cancel")
      .map((kind) => ({ id: "d", kind, by: "p", text: "" })),
  }),
  shape("Learned", { lesson: null, learning_ref: "t" }),
  shape("Presented", { pull_request: null }),
)
// Events in any order rarely get far, so the usual order is mixed with strays.
const lap = fc.tuple(
  ...USUAL_ORDER.map((next) =>
    fc.oneof({ arbitrary: fc.tuple(next), weight: 8 }, fc.tuple(anyEvent, next), fc.array(anyEvent, { maxLength: 3 })),
  ),
)
const journals = fc.array(lap, { minLength: 1, maxLength: 3 }).map((laps) => laps.flat(2))

/** Checks every step of many journals, and that they reached the states that matter. */
const forEveryStep = (check) => {
  const reached = new Set()
  const walk = (events) => {
    let route = openRoute(OPENING)
    for (const [index, drawn] of events.entries()) {
      const event = { ...drawn, at }
      if (event.dispatch) event.dispatch = { ...event.dispatch, id: `d${index}` }
      if (event.work === "current") event.work = route.rounds.at(-1)?.dispatch.id ?? "none"
      const next = apply(route, event)
      check(route, event, next)
      reached.add(next.state)
      route = next
    }
  }
  fc.assert(fc.property(journals, walk), { seed: 7, numRuns: 300 })
  expect([...reached]).toEqual(expect.arrayContaining(["accepted", "closed", "blocked", "retry", "failed"]))
}

const FORWARD =
  "created classified planned ready claimed dispatched in_flight artifact_ready verified reviewed accepted closed".split(
    " ",
  )

test("no sequence of events makes an illegal transition", () =>
  forEveryStep((before, _, { transitions }) => {
    for (let index = before.transitions.length; index < transitions.length; index++) {
      const { from, to } = transitions[index]
      const interrupted = transitions.slice(0, index).findLast((earlier) => FORWARD.includes(earlier.to)).to
      const legal =
        ["blocked", "retry", "failed"].includes(to) ||
        (["blocked", "retry"].includes(from)
          ? to === "ready" || to === interrupted
          : FORWARD.indexOf(to) === FORWARD.indexOf(from) + 1) ||
        (to === "dispatched" && FORWARD.slice(7, 11).includes(from)) ||
        ["dispatched artifact_ready", "blocked closed"].includes(`${from} ${to}`)
      expect(
        legal && from === transitions[index - 1].to && from !== "failed" && from !== "closed",
        `${from} to ${to}`,
      ).toBe(true)
    }
  }))

test("no event erases earlier evidence", () =>
  forEveryStep((before, event, after) => {
    const keeps = (earlier, later) => earlier.every((item, index) => later[index] === item)
    expect(keeps([...before.events, event], after.events) && keeps(before.transitions, after.transitions)).toBe(true)
    for (const [index, round] of before.rounds.entries()) {
      const evidence = ({ outcome, artifact, gate, sensor, reviews }) => [
        outcome,
        artifact,
        gate,
        sensor,
        reviews.cto,
        reviews.coo,
      ]
      const now = evidence(after.rounds[index])
      expect(
        evidence(round).every((item, place) => item === null || item.verdict === "not_run" || item === now[place]),
      ).toBe(true)
    }
  }))

test("nothing unrun becomes a pass", () =>
  forEveryStep((_before, _event, route) => {
    const { verification, judgment } = envelopeOf(route)
    const own = route.events.filter((event) => event.work === route.rounds.at(-1)?.dispatch.id)
    const passed = (role) =>
      own.some(
        ({ role: by, review }) =>
          by === role && review.verdict === "PASS" && review.score >= 50 && review.findings.length === 0,
      )
    const green = own.some(({ gate }) => gate?.project_gate === "pass")
    const approved = route.events.some(({ decision }) => decision?.kind === "approve")
    expect(verification.project_gate !== "pass" || green).toBe(true)
    expect(
      (judgment.cto_verdict !== "PASS" || passed("cto")) && (judgment.coo_verdict !== "PASS" || passed("coo")),
    ).toBe(true)
    expect(
      !(judgment.accepted || route.state === "accepted") || (passed("cto") && passed("coo") && (green || approved)),
    ).toBe(true)
  }))

test("every envelope decodes, with no field beyond version 1.0", () => {
  const decode = S.decodeUnknownSync(Envelope, { onExcessProperty: "error" })
  forEveryStep((_before, _event, route) =>
    expect(decode(JSON.parse(JSON.stringify(envelopeOf(route)))).schema_version).toBe("1.0"),
  )
})

const changedFields = (before, after) =>
  Object.entries(envelopeOf(after)).flatMap(([key, value]) => {
    const earlier = envelopeOf(before)[key]
    const fields =
      key === "verification" || key === "outcome"
        ? Object.keys(value).map((field) => [`${key}.${field}`, earlier[field], value[field]])
        : [[key, earlier, value]]
    return fields.filter(([, was, is]) => JSON.stringify(was) !== JSON.stringify(is)).map(([name]) => name)
  })

test("an event sets only its own authority's fields", () =>
  forEveryStep((before, event, after) => {
    // A new round has no evidence yet: that is absence, and the test above shows that nothing is erased.
    if (after.rounds.length > before.rounds.length) return
    const foreign = changedFields(before, after).filter(
      (field) => !field.startsWith("outcome.") && !OWNERS[event.type].fields.some((own) => field.startsWith(own)),
    )
    expect(foreign, event.type).toEqual([])
  }))

test("lifecycle, quality and cost are separate signals", () =>
  forEveryStep((before, event, after) => {
    const [was, is] = [envelopeOf(before).outcome, envelopeOf(after).outcome]
    expect(is.cost_ms - was.cost_ms).toBe(event.ms ?? (event.outcome ?? event.review)?.usage.ms ?? 0)
    expect(is.quality === was.quality || event.type === "Judged" || after.rounds.length > before.rounds.length).toBe(
      true,
    )
    expect(is.lifecycle === was.lifecycle || after.state !== before.state).toBe(true)
  }))
