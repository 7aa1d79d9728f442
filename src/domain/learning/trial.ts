import * as S from "effect/Schema"
import { addUsage, NO_USAGE } from "../evidence.ts"
import { Mark } from "./exam.ts"
import { type Change, describeChange, Proposal, type Ruling, rulingsOf } from "./policy.ts"
import { byText } from "./scores.ts"
import { chanceOfGain, sum } from "./statistics.ts"
import { storedAs } from "./stored.ts"

/** Proposals, trials and rulings are all under this folder. */
export const POLICY = "policy"
export const TRIALS = "policy/trials"

/** The test is exact, so a change that does nothing, or any harm, passes it at most this often. */
export const SIGNIFICANCE = 0.01

/** With fewer tasks, even a win on every one could be chance. */
export const FEWEST_TRIAL_TASKS = Math.ceil(-Math.log2(SIGNIFICANCE))

export const Arm = S.Literal("baseline", "candidate")
export type Arm = typeof Arm.Type

/** Its tasks and repeats are fixed before the first run, so that stopping at a lucky moment gains nothing. */
export const Trial = S.Struct({
  proposal: S.String,
  at: S.String,
  /** Changes with the settings of the agents on trial. */
  settings: S.String,
  tasks: S.Array(S.String),
  repeats: S.Number,
  baseline: S.Array(Mark),
  candidate: S.Array(Mark),
})
export type Trial = typeof Trial.Type

export interface TrialSummary {
  readonly tasks: number
  readonly repeats: number
  readonly runs: number
  readonly runs_planned: number
  readonly usd: number | null
  readonly ms: number
  /** Null until every run is done. Rates are from 0 to 1. */
  readonly result: {
    readonly baseline: number
    readonly candidate: number
    readonly p_value: number
    readonly significant: boolean
  } | null
}

/** The runs still owed, with the two arms taking turns so that a provider's bad hour falls on both. */
export const runsOwed = (trial: Trial): ReadonlyArray<{ readonly commit: string; readonly arm: Arm }> =>
  trial.tasks.flatMap((commit, task) =>
    Array.from({ length: trial.repeats }, (_, repeat) =>
      ((task + repeat) % 2 === 0 ? Arm.literals : Arm.literals.toReversed())
        .filter((arm) => trial[arm].filter((mark) => mark.commit === commit).length <= repeat)
        .map((arm) => ({ commit, arm })),
    ).flat(),
  )

export const summariseTrial = (trial: Trial): TrialSummary => {
  const { tasks, repeats, baseline, candidate } = trial
  const passes = (marks: ReadonlyArray<Mark>): ReadonlyArray<number> =>
    tasks.map((commit) => marks.filter((mark) => mark.commit === commit && mark.passed).length)
  const [before, after] = [passes(baseline), passes(candidate)]
  const p_value = chanceOfGain(after.map((passed, task) => passed - (before[task] ?? 0)))
  const { usd, ms } = [...baseline, ...candidate].reduce((total, { usage }) => addUsage(total, usage), NO_USAGE)
  const each = tasks.length * repeats
  const runs = baseline.length + candidate.length
  const result = {
    baseline: sum(before) / each,
    candidate: sum(after) / each,
    p_value,
    significant: p_value <= SIGNIFICANCE,
  }
  return {
    tasks: tasks.length,
    repeats,
    runs,
    runs_planned: 2 * each,
    usd,
    ms,
    result: runs < 2 * each ? null : result,
  }
}

export interface ChangeSummary {
  readonly id: string
  readonly at: string
  readonly state: "proposed" | "on_trial" | "passed" | "not_shown" | "promoted" | "reverted" | "discarded"
  readonly description: string
  readonly change: Change
  readonly cause: Proposal["cause"]
  readonly trial: TrialSummary | null
  readonly rulings: ReadonlyArray<Ruling>
}

const RULED = { promote: "promoted", revert: "reverted", discard: "discarded" } as const

const stateOf = (trial: TrialSummary | null, ruling: Ruling | undefined): ChangeSummary["state"] => {
  if (ruling !== undefined) return RULED[ruling.kind]
  if (trial === null) return "proposed"
  if (trial.result === null) return "on_trial"
  return trial.result.significant ? "passed" : "not_shown"
}

/** Each proposal's story, from the documents under `POLICY`; the newest first. */
export const changesOf = (documents: ReadonlyMap<string, unknown>): ReadonlyArray<ChangeSummary> => {
  const trials = storedAs(Trial, documents)
  const allRulings = rulingsOf(documents)
  return storedAs(Proposal, documents)
    .map(({ id, at, change, cause }) => {
      const stored = trials.find(({ proposal }) => proposal === id)
      const trial = stored === undefined ? null : summariseTrial(stored)
      const rulings = allRulings.filter(({ proposal }) => proposal === id)
      const state = stateOf(trial, rulings.at(-1))
      return { id, at, state, description: describeChange(change), change, cause, trial, rulings }
    })
    .sort((a, b) => byText(b.at, a.at))
}

/** One change at a time: while this one is open, no other is proposed. */
export const openChange = (changes: ReadonlyArray<ChangeSummary>): ChangeSummary | undefined =>
  changes.find(({ state }) => state === "proposed" || state === "on_trial" || state === "passed")
