import * as Effect from "effect/Effect"
import type { Change } from "../../domain/gate/change.ts"
import { checkoutsFor } from "../../domain/gate/checkouts.ts"
import { regressions } from "../../domain/gate/checks/candidate.ts"
import { needsProof, provingTests, restsOnUntouchedTests } from "../../domain/gate/checks/proof.ts"
import { type Evidence, newFailures, silenced, type Terms } from "../../domain/gate/evidence.ts"
import { isGreen, isReadable, namesOf, type Run, timedOut } from "../../domain/gate/run.ts"
import { testsUseChance } from "../../domain/gate/signals.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Job, Runner, Runs } from "./runner.ts"

export interface Inquiry {
  readonly run: Runner
  readonly baseCommit: string
  readonly commit: string
  readonly change: Change
  readonly terms: Terms
  readonly base: Evidence["base"]
  readonly sideBySide: boolean
}

const MAX_BASE_RUNS = 3
/** A narrowed proof takes two runs, which pays only on a suite slower than this. */
const WORTH_NARROWING_MS = 1500
const RERUNS_AGAINST_LUCK = 4
const RERUNS_AGAINST_FLAKES = 2

type Running<A> = Effect.Effect<A, Unavailable, Runs>

/** Whether this run differs from the base in a way that a flaky test would explain. */
const couldBeFlaky = (base: Evidence["base"], run: Run): boolean => {
  if (run.broken !== null || timedOut(run) || timedOut(base[0])) return false
  if (!isReadable(run)) return !isGreen(run) && !isReadable(base[0]) && base.every(isGreen)
  const known = namesOf(base[0])
  return newFailures(base, run).some(({ name }) => known.has(name))
}

/** Reruns the base until the failures are excused, or have proved steady. */
const withReruns = (
  inquiry: Inquiry,
  base: Evidence["base"],
  doubts: (base: Evidence["base"]) => boolean,
): Running<Evidence["base"]> =>
  Effect.iterate(base, {
    while: (runs) => runs.length < MAX_BASE_RUNS && doubts(runs),
    body: (runs) =>
      Effect.map(inquiry.run({ commit: inquiry.baseCommit, rerun: runs.length }), (again): Evidence["base"] => [
        ...runs,
        again,
      ]),
  })

/** Makes the runs that the checks need, and no others. `ownHarness` runs the change under its own harness. */
export const gather = (inquiry: Inquiry, ownHarness: boolean): Running<Evidence> =>
  Effect.gen(function* () {
    const { run, commit, change, terms, sideBySide } = inquiry
    const checkouts = checkoutsFor(change, ownHarness)
    const slow = inquiry.base[0].commands.reduce((sum, { ms }) => sum + ms, 0) > WORTH_NARROWING_MS
    const files = slow ? checkouts.testFiles : undefined
    const proofJob: Job | null =
      typeof checkouts.before === "string" || !needsProof(change, terms)
        ? null
        : { commit, overlay: checkouts.before, files }

    // A narrowed run may fail for want of the files left out, so the change must pass when narrowed in the same way.
    const proofRuns = Effect.gen(function* () {
      if (proofJob === null) return null
      const before = yield* run(proofJob)
      const narrowed = files !== undefined && !isGreen(before) && before.commands.some((step) => step.narrowed)
      return { before, control: narrowed ? yield* run({ commit, overlay: checkouts.candidate, files }) : null }
    })
    const heldRun = typeof checkouts.held === "string" ? Effect.succeed(null) : run({ commit, overlay: checkouts.held })
    const candidateRun = checkouts.isBase
      ? Effect.succeed(inquiry.base[0])
      : run({ commit, overlay: checkouts.candidate, checks: true })
    const early = sideBySide ? yield* Effect.all([candidateRun, heldRun, proofRuns], { concurrency: 3 }) : null

    const candidate = early?.[0] ?? (yield* candidateRun)
    const afterCandidate = yield* withReruns(inquiry, inquiry.base, (base) => couldBeFlaky(base, candidate))
    const failed = { change, terms, base: afterCandidate, candidate, held: null, before: null, control: null }
    if (regressions(failed).length > 0) return failed

    const [ownHeld, proof] = early ? [early[1], early[2]] : yield* Effect.all([heldRun, proofRuns])
    const held = ownHeld ?? (checkouts.held === "baseline" ? afterCandidate[0] : candidate)
    // A name that changes from run to run, such as one with a port in it, is no lost test.
    const renamesItself = (base: Evidence["base"]): boolean =>
      base.length === 1 &&
      (checkouts.held === "baseline" || silenced(base, held).length > 0) &&
      silenced(base, candidate).length > 0
    const base = yield* withReruns(inquiry, afterCandidate, (runs) => couldBeFlaky(runs, held) || renamesItself(runs))
    const before = proof ? [proof.before] : checkouts.before === "baseline" ? base : []
    const evidence: Evidence = { ...failed, base, held, before, control: proof?.control ?? null }
    if (proofJob === null) return evidence

    if (provingTests(evidence).length === 0) {
      // The change may mend an old failing test that the narrowed run left out.
      const whole = proof?.before.commands.some((step) => step.narrowed) && !isGreen(base[0])
      return whole ? { ...evidence, before: [yield* run({ ...proofJob, files: undefined })], control: null } : evidence
    }
    const againstFlakes = restsOnUntouchedTests(evidence) ? RERUNS_AGAINST_FLAKES : 0
    const reruns = Array.from(
      { length: testsUseChance(change) ? RERUNS_AGAINST_LUCK : againstFlakes },
      (_, index) => index + 1,
    )
    return {
      ...evidence,
      before: [...before, ...(yield* Effect.forEach(reruns, (rerun) => run({ ...proofJob, rerun })))],
    }
  })
