import * as Effect from "effect/Effect"
import { dayOverspent, overspent } from "../../domain/budget.ts"
import { classify } from "../../domain/classify.ts"
import type { AgentConfig } from "../../domain/config/schema.ts"
import { addUsage, NO_USAGE, type Usage } from "../../domain/evidence.ts"
import { capabilityOf } from "../../domain/learning/capability.ts"
import { EXAM_TASKS, type ExamSet, type ExamTask, issueOf, type Mark, tasksOf } from "../../domain/learning/exam.ts"
import type { Policy } from "../../domain/learning/policy.ts"
import { plural } from "../../domain/text.ts"
import { Agents } from "../../services/agents.ts"
import type { ContextSources } from "../../services/context.ts"
import { BadInput } from "../../services/errors.ts"
import { Examiner } from "../../services/examiner.ts"
import { Documents, Journal } from "../../services/journal.ts"
import { Project } from "../../services/project.ts"
import { nowIso } from "../now.ts"
import { gatherContext } from "./context.ts"
import type { Records, Trouble } from "./records.ts"
import { chargeToday, examSpending } from "./spending.ts"

export type Hall = Records | Agents | ContextSources | Examiner | Project

export const examTasks = (set?: ExamSet): Effect.Effect<ReadonlyArray<ExamTask>, Trouble, Documents> =>
  Effect.map(
    Effect.flatMap(Documents, (documents) => documents.list(EXAM_TASKS)),
    (stored) => tasksOf(stored).filter((task) => set === undefined || task.set === set),
  )

export const approvedAgent = (name: string): Effect.Effect<AgentConfig, Trouble, Agents> =>
  Effect.gen(function* () {
    const approved = yield* (yield* Agents).approved
    return (
      approved.find((agent) => agent.name === name) ??
      (yield* new BadInput({
        problem: `"${name}" is not an approved agent.`,
        fix: `Add it to \`agents\` in .school/config.yaml. Those approved are ${approved.map((agent) => agent.name).join(", ")}.`,
      }))
    )
  })

export interface Run {
  readonly task: ExamTask
  readonly agent: AgentConfig
  readonly policy: Policy
  /** Names it in the progress lines. */
  readonly label: string
  readonly record: (mark: Mark) => Effect.Effect<void, Trouble, Documents | Journal>
}

const sit = ({ task, agent, policy }: Run): Effect.Effect<Mark, Trouble, Hall> =>
  Effect.gen(function* () {
    const issue = issueOf(task)
    // Every agent sits as a student, which is given no web tool to look the answer up with.
    const capability = capabilityOf(agent, "student", "coder", policy)
    const { sections } = yield* gatherContext({ issue, base: task.base, cycle: null }, policy, capability.skills)
    const { classification } = classify(issue)
    return yield* (yield* Examiner).sit({
      task,
      agent: agent.name,
      issue,
      classification,
      capability,
      context: sections,
    })
  })

/** Says how the money or the time is used up, or null. Without a budget of its own, a command shares the day's. */
const usedUp = (
  spent: Usage,
  budgetUsd: number | undefined,
): Effect.Effect<string | null, Trouble, Documents | Journal | Project> =>
  Effect.gen(function* () {
    const { budget } = (yield* Project).config
    if (budgetUsd === undefined)
      return dayOverspent([...(yield* (yield* Journal).index), yield* examSpending], yield* nowIso, budget)
    const used = { usd: spent.usd ?? 0, ms: spent.ms }
    return overspent("this command's budget", used, { usd: budgetUsd, ms: budget.day_time })
  })

/**
 * Makes the runs in order. None starts once the budget is used up, or after one has met an outage; those under way
 * are finished and recorded. Gives the number left undone.
 */
export const sitAll = (runs: ReadonlyArray<Run>, budgetUsd: number | undefined): Effect.Effect<number, Trouble, Hall> =>
  Effect.gen(function* () {
    const { concurrency, budget } = (yield* Project).config
    const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
    const troubles: Array<Trouble> = []
    const stops: Array<string> = []
    let spent = NO_USAGE
    let done = 0
    const unpriced = new Set<string>()
    const record = (run: Run, mark: Mark): Effect.Effect<void, Trouble, Hall> =>
      Effect.gen(function* () {
        if (budgetUsd === undefined) yield* chargeToday(mark.usage)
        yield* run.record(mark)
      })
    const make = (run: Run): Effect.Effect<void, Trouble, Hall> =>
      Effect.gen(function* () {
        if (troubles.length + stops.length > 0) return
        const stop = yield* inTurn(Effect.suspend(() => usedUp(spent, budgetUsd)))
        if (stop !== null) return void stops.push(stop)
        const mark = yield* sit(run)
        spent = addUsage(spent, mark.usage)
        yield* Effect.uninterruptible(inTurn(record(run, mark)))
        if (mark.usage.usd === null && !unpriced.has(run.agent.name)) {
          unpriced.add(run.agent.name)
          yield* Effect.logWarning(`${run.agent.name} reported no price, so only budget.day_time limits such runs.`)
        }
        const verdict = mark.passed ? "passed" : `failed (${mark.reason})`
        yield* Effect.logInfo(`${++done}/${runs.length} ${run.label} on ${mark.commit.slice(0, 7)}: ${verdict}`)
      })
    const allowance = budgetUsd === undefined ? `what is left of today's $${budget.day_usd}` : `$${budgetUsd}`
    if (runs.length > 0) yield* Effect.logInfo(`${plural(runs.length, "run")} of an agent to make, within ${allowance}`)
    yield* Effect.forEach(
      runs,
      (run) => Effect.catchAll(make(run), (trouble) => Effect.succeed(troubles.push(trouble))),
      { concurrency },
    )
    if (stops[0] !== undefined) {
      const when = budgetUsd === undefined ? "tomorrow, or now with a --budget of its own" : "to spend as much again"
      yield* Effect.logWarning(`Stopped, as ${stops[0]}. Repeat the command ${when}.`)
    }
    return troubles[0] === undefined ? runs.length - done : yield* troubles[0]
  })
