import * as Effect from "effect/Effect"
import { type Change, testParts, touches } from "../../domain/gate/change.ts"
import { whyTooMany } from "../../domain/gate/checks/baseline.ts"
import { conflictMarkers } from "../../domain/gate/checks/candidate.ts"
import { provingTests } from "../../domain/gate/checks/proof.ts"
import { howItEnded, termsOf } from "../../domain/gate/evidence.ts"
import { type GateFinding, type GateResult, plainlyFailed } from "../../domain/gate/result.ts"
import { neverStarted } from "../../domain/gate/run.ts"
import { sourceSignals } from "../../domain/gate/signals.ts"
import { couldNotRun, verdict, withFindings } from "../../domain/gate/verdict.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { GateRequest } from "../../services/gate.ts"
import { Repository } from "../../services/repository.ts"
import { Toolchain, type VerifyPlan } from "../../services/toolchain.ts"
import { failuresOf, NO_COMMANDS } from "./baseline.ts"
import { readChange, readText } from "./change.ts"
import { gather, type Inquiry } from "./gather.ts"
import { baseRuns, type Runner, runnerFor, type Runs } from "./runner.ts"

type Examining = Effect.Effect<GateResult, Unavailable, Runs>

const MAX_PROVING_FILES = 5
const MAX_CHANGED_FILES = 10_000

const EMPTY: GateFinding = {
  check: "proof",
  kind: "empty",
  settledBy: "author",
  summary: "Nothing changed, so the bug is not fixed.",
  advice: "Commit the fix, with a test that fails without it.",
}

const answer = (inquiry: Inquiry, ownHarness: boolean): Examining =>
  Effect.gen(function* () {
    const evidence = yield* gather(inquiry, ownHarness)
    const files = new Set(provingTests(evidence).flatMap(({ file }) => file ?? []))
    for (const { path } of testParts(inquiry.change)) files.delete(path)
    const texts = yield* Effect.forEach([...files].slice(0, MAX_PROVING_FILES), (file) =>
      readText(inquiry.commit, file),
    )
    const result = verdict(evidence)
    return { ...result, signals: [...sourceSignals(inquiry.change, texts.join("\n")), ...result.signals] }
  })

/** A change may need its own harness, such as a new pytest fixture. If it is sound with that, a person decides. */
const answerUnderEitherHarness = (inquiry: Inquiry): Examining =>
  Effect.gen(function* () {
    const { change, terms } = inquiry
    const first = yield* answer(inquiry, terms.harnessChange)
    const settled = first.project_gate === "fail" ? first.needs_human : first.project_gate === "pass"
    if (settled || terms.harnessChange || !touches(change, "harness")) return first
    const own = yield* answer(inquiry, true)
    const [failure] = first.findings
    const dropsTests = own.findings.some(({ kind, test }) => kind === "tests-removed" && test === failure?.test)
    if (own.project_gate !== "fail" || plainlyFailed(own) || dropsTests) return first
    return withFindings(own, [
      {
        ...failure,
        check: "candidate",
        kind: "needs-own-harness",
        settledBy: "person",
        summary: `The change passes only under its own harness. Under the base's: ${failure?.summary ?? first.reason}`,
        advice: "Check that the harness edit supports the tests and does not hide a failure.",
      },
    ])
  })

const runChecks = (request: GateRequest, change: Change, plan: VerifyPlan, sideBySide: boolean): Examining =>
  Effect.gen(function* () {
    if (plan.commands.length === 0) return couldNotRun("skipped", NO_COMMANDS)
    const cached = runnerFor(plan, request.fresh)
    const base = yield* baseRuns(cached, request.base)
    const tooMany = whyTooMany(base)
    if (tooMany !== null) return couldNotRun("unavailable", tooMany)
    // Whatever stops the base may stop the change too, and must not be held against it once that is mended.
    const run: Runner = (job) => cached({ ...job, forgets: (done) => neverStarted(base[0]) && neverStarted(done) })
    const { broken } = base[0]
    if (broken?.stage === "setup" && !touches(change, "dependency") && !touches(change, "harness"))
      return couldNotRun(
        "unavailable",
        `The base cannot be set up: ${howItEnded(broken.step)}. See verify.setup.`,
        base[0],
      )
    const terms = termsOf(request.labels, request.fixesBug)
    const inquiry = { run, baseCommit: request.base, commit: request.commit, change, terms, base, sideBySide }
    const result = yield* answerUnderEitherHarness(inquiry)
    if (change.length > 0 || result.project_gate !== "pass") return result
    // With no change to excuse, a red commit is just red.
    const reason = "Nothing differs from the base, and its tests pass."
    return withFindings({ ...result, reason, signals: [] }, failuresOf({ ...base[0], checks: [] }))
  })

/** Every check but secrets. `sideBySide` lets runs overlap. */
export const examine = (request: GateRequest, sideBySide: boolean): Examining =>
  Effect.gen(function* () {
    const { length } = yield* (yield* Repository).changes(request.base, request.commit)
    if (length > MAX_CHANGED_FILES)
      return couldNotRun(
        "unavailable",
        `The change has ${length} files, and the limit is ${MAX_CHANGED_FILES}. Split it, or leave out what is generated.`,
      )
    const change = yield* readChange(request.base, request.commit, request.settings)
    if (change.length === 0 && termsOf(request.labels, request.fixesBug).fixesBug)
      return withFindings(couldNotRun("skipped", "Nothing changed."), [EMPTY])
    const result = yield* (yield* Toolchain).plan(request.base, request.settings).pipe(
      Effect.flatMap((plan) =>
        Effect.map(runChecks(request, change, plan, sideBySide), (ran) => ({ ...ran, environment: plan.environment })),
      ),
      Effect.catchTag("ShellUnavailable", ({ reason }) => Effect.succeed(couldNotRun("skipped", reason))),
    )
    return withFindings(
      result,
      conflictMarkers(change).map((finding) => ({ check: "candidate", ...finding })),
    )
  })
