import * as Effect from "effect/Effect"
import { classify } from "../../domain/classify.ts"
import type { AgentConfig } from "../../domain/config/schema.ts"
import { type ExamTask, issueOf, settingsOf } from "../../domain/learning/exam.ts"
import { type Policy, type Proposal, withChange } from "../../domain/learning/policy.ts"
import {
  type Arm,
  type ChangeSummary,
  FEWEST_TRIAL_TASKS,
  openChange,
  runsOwed,
  SIGNIFICANCE,
  type Trial,
  TRIALS,
} from "../../domain/learning/trial.ts"
import { plural } from "../../domain/text.ts"
import type { Agents } from "../../services/agents.ts"
import { BadInput, Unavailable } from "../../services/errors.ts"
import type { Documents } from "../../services/journal.ts"
import { findChange, type Ledger, readLedger, recordRuling, summaryNow } from "./changes.ts"
import { nowIso } from "../now.ts"
import { alone, keep, type Records, type Trouble } from "./records.ts"
import { approvedAgent, examTasks, type Hall, type Run, sitAll } from "./sitting.ts"

interface Arms extends Record<Arm, { readonly agent: AgentConfig; readonly policy: Policy }> {
  readonly settings: string
}

/** Fails if the policy or the agents are no longer those that the proposal and its trial began with. */
const armsOf = (
  { id, agent, change, revision }: Proposal,
  { policy, trials }: Ledger,
): Effect.Effect<Arms, Trouble, Agents> =>
  Effect.gen(function* () {
    const baseline = { agent: yield* approvedAgent(agent), policy }
    const candidate = {
      agent: yield* approvedAgent(change.kind === "route" ? change.to : agent),
      policy: withChange(policy, change),
    }
    const settings = settingsOf([baseline.agent, candidate.agent])
    const begunWith = trials.find(({ proposal }) => proposal === id)?.settings ?? settings
    if (revision === policy.revision && begunWith === settings) return { baseline, candidate, settings }
    return yield* new BadInput({
      problem: `${begunWith === settings ? "The policy has" : "An agent's settings have"} changed since ${id} began, so its evidence is not comparable.`,
      fix: `Run \`school learn discard ${id}\`, and propose again.`,
    })
  })

const tasksFor = ({ change }: Proposal): Effect.Effect<ReadonlyArray<ExamTask>, Trouble, Documents> =>
  Effect.gen(function* () {
    const domain = change.kind === "route" ? change.domain : null
    const tasks = (yield* examTasks("held-out")).filter(
      (task) => domain === null || classify(issueOf(task)).classification.domain === domain,
    )
    if (tasks.length >= FEWEST_TRIAL_TASKS) return tasks
    return yield* new Unavailable({
      service: "exam",
      problem: `The held-out set has ${plural(tasks.length, domain === null ? "task" : `${domain} task`)}. With fewer than ${FEWEST_TRIAL_TASKS}, no gain could be told from chance.`,
      fix: "Run `school exam build`, with more --commits and --tasks if you have run it before.",
    })
  })

/** Runs the open proposal's baseline and candidate on the same held-out tasks, or goes on with a trial that stopped. */
export const runTrial = (options: {
  readonly repeats: number
  readonly budgetUsd: number | undefined
}): Effect.Effect<ChangeSummary, Trouble, Hall> =>
  Effect.gen(function* () {
    const ledger = yield* readLedger
    const { proposal } = yield* findChange(ledger, undefined)
    const arms = yield* armsOf(proposal, ledger)
    const tasks = yield* tasksFor(proposal)
    let trial: Trial = ledger.trials.find((each) => each.proposal === proposal.id) ?? {
      proposal: proposal.id,
      at: yield* nowIso,
      settings: arms.settings,
      tasks: tasks.map(({ commit }) => commit),
      repeats: options.repeats,
      baseline: [],
      candidate: [],
    }
    if (trial.tasks.some((commit) => !tasks.some((task) => task.commit === commit))) {
      return yield* new BadInput({
        problem: "A task of this trial has been dropped from the exam, so the trial cannot be finished.",
        fix: `Run \`school learn discard ${proposal.id}\`.`,
      })
    }
    const runs = runsOwed(trial).flatMap(({ commit, arm }) =>
      tasks
        .filter((task) => task.commit === commit)
        .map((task): Run => ({
          task,
          ...arms[arm],
          label: arm,
          record: (mark) => {
            trial = { ...trial, [arm]: [...trial[arm], mark] }
            return keep(`${TRIALS}/${proposal.id}.json`, trial)
          },
        })),
    )
    yield* sitAll(runs, options.budgetUsd)
    return yield* summaryNow(proposal.id)
  }).pipe(alone)

/** The only way that a change takes effect. Nothing in a cycle calls it. */
export const promoteChange = (id: string, by: string): Effect.Effect<ChangeSummary, Trouble, Agents | Records> =>
  Effect.gen(function* () {
    const ledger = yield* readLedger
    const { summary, proposal } = yield* findChange(ledger, id)
    const result = summary.trial?.result
    if (summary.state !== "passed" || !result) {
      const unfinished = openChange([summary]) !== undefined
      const why = unfinished
        ? "its trial is not finished"
        : summary.state === "not_shown"
          ? `its trial showed no gain beyond chance (p must be at most ${SIGNIFICANCE})`
          : `it is already ${summary.state}`
      return yield* new BadInput({
        problem: `${id} cannot be promoted: ${why}.`,
        fix: unfinished ? "Run `school learn trial`." : "See `school learn status`.",
      })
    }
    yield* armsOf(proposal, ledger)
    const [before, after] = [result.baseline, result.candidate].map((rate) => Math.round(100 * rate))
    const reason = `pass rate ${before}% to ${after}% on held-out tasks, p = ${result.p_value.toPrecision(2)}`
    return yield* recordRuling(proposal, { kind: "promote", by, reason })
  }).pipe(alone)
