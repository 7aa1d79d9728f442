import * as Effect from "effect/Effect"
import { classify } from "../../domain/classify.ts"
import type { AgentConfig } from "../../domain/config/schema.ts"
import { addUsage, NO_USAGE } from "../../domain/evidence.ts"
import { capabilityOf } from "../../domain/learning/capability.ts"
import { EXAM_TASKS, type ExamSet, type ExamTask, issueOf, type Mark, tasksOf } from "../../domain/learning/exam.ts"
import type { Policy } from "../../domain/learning/policy.ts"
import { Agents } from "../../services/agents.ts"
import type { ContextSources } from "../../services/context.ts"
import { BadInput } from "../../services/errors.ts"
import { Examiner } from "../../services/examiner.ts"
import { Documents, type Journal } from "../../services/journal.ts"
import { Project } from "../../services/project.ts"
import { gatherContext } from "./context.ts"
import type { Records, Trouble } from "./records.ts"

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

/**
 * Makes the runs in order. None starts once the money, or a day's time, is spent, or after one has met an outage;
 * those under way are finished and recorded. Gives the number left undone.
 */
export const sitAll = (runs: ReadonlyArray<Run>, budgetUsd: number | undefined): Effect.Effect<number, Trouble, Hall> =>
  Effect.gen(function* () {
    const { concurrency, budget } = (yield* Project).config
    const inTurn = (yield* Effect.makeSemaphore(1)).withPermits(1)
    const troubles: Array<Trouble> = []
    let spent = NO_USAGE
    let done = 0
    const unpriced = new Set<string>()
    const make = (run: Run): Effect.Effect<void, Trouble, Hall> =>
      Effect.gen(function* () {
        if (troubles.length > 0 || (spent.usd ?? 0) >= (budgetUsd ?? budget.day_usd) || spent.ms >= budget.day_time)
          return
        const mark = yield* sit(run)
        spent = addUsage(spent, mark.usage)
        yield* Effect.uninterruptible(inTurn(Effect.suspend(() => run.record(mark))))
        if (mark.usage.usd === null && !unpriced.has(run.agent.name)) {
          unpriced.add(run.agent.name)
          yield* Effect.logWarning(`${run.agent.name} reported no price, so only budget.day_time limits such runs.`)
        }
        const verdict = mark.passed ? "passed" : `failed (${mark.reason})`
        yield* Effect.logInfo(`${++done}/${runs.length} ${run.label} on ${mark.commit.slice(0, 7)}: ${verdict}`)
      })
    yield* Effect.forEach(
      runs,
      (run) => Effect.catchAll(make(run), (trouble) => Effect.succeed(troubles.push(trouble))),
      { concurrency },
    )
    return troubles[0] === undefined ? runs.length - done : yield* troubles[0]
  })
