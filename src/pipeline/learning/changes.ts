import * as Effect from "effect/Effect"
import { EXAM_RESULTS, firstScoresOf } from "../../domain/learning/exam.ts"
import {
  type Change,
  type Policy,
  policyOf,
  Proposal,
  PROPOSALS,
  type Ruling,
  RULINGS,
  rulingsOf,
} from "../../domain/learning/policy.ts"
import { type Advice, draftOf, propose } from "../../domain/learning/proposal.ts"
import { lessonsOf, standingOf } from "../../domain/learning/scores.ts"
import { storedAs } from "../../domain/learning/stored.ts"
import { Trajectory } from "../../domain/learning/trajectory.ts"
import { type ChangeSummary, changesOf, openChange, POLICY, Trial } from "../../domain/learning/trial.ts"
import { TRAJECTORIES } from "../../domain/state/layout.ts"
import { Agents } from "../../services/agents.ts"
import { BadInput } from "../../services/errors.ts"
import { Documents, Journal } from "../../services/journal.ts"
import { nowIso } from "../now.ts"
import { alone, keep, type Records, type Trouble } from "./records.ts"

export interface Ledger {
  readonly changes: ReadonlyArray<ChangeSummary>
  readonly proposals: ReadonlyArray<Proposal>
  readonly trials: ReadonlyArray<Trial>
  readonly rulings: ReadonlyArray<Ruling>
  readonly policy: Policy
}

export const readLedger: Effect.Effect<Ledger, Trouble, Documents> = Effect.gen(function* () {
  const stored = yield* (yield* Documents).list(POLICY)
  const rulings = rulingsOf(stored)
  const [proposals, trials] = [storedAs(Proposal, stored), storedAs(Trial, stored)]
  return { changes: changesOf(stored), proposals, trials, rulings, policy: policyOf(rulings) }
})

/** The change with this id, or without one the change that is open. */
export const findChange = (
  { changes, proposals }: Ledger,
  id: string | undefined,
): Effect.Effect<{ readonly summary: ChangeSummary; readonly proposal: Proposal }, BadInput> => {
  const summary = id === undefined ? openChange(changes) : changes.find((change) => change.id === id)
  const proposal = proposals.find((each) => each.id === summary?.id)
  if (summary !== undefined && proposal !== undefined) return Effect.succeed({ summary, proposal })
  return id === undefined
    ? new BadInput({ problem: "No proposal is open.", fix: "Run `school learn propose`." })
    : new BadInput({ problem: `There is no proposal "${id}".`, fix: "List them with `school learn status`." })
}

export const summaryNow = (id: string): Effect.Effect<ChangeSummary, Trouble, Documents> =>
  Effect.flatMap(readLedger, (ledger) => findChange(ledger, id)).pipe(Effect.map(({ summary }) => summary))

export const recordRuling = (
  { id, change }: Proposal,
  ruling: Pick<Ruling, "kind" | "by" | "reason">,
): Effect.Effect<ChangeSummary, Trouble, Documents | Journal> =>
  Effect.gen(function* () {
    yield* keep(`${RULINGS}/${id}-${ruling.kind}.json`, {
      ...ruling,
      proposal: id,
      change,
      at: yield* nowIso,
    } satisfies Ruling)
    return yield* summaryNow(id)
  })

export interface Proposed {
  readonly proposal: ChangeSummary | null
  readonly advice: ReadonlyArray<Advice>
}

/** Proposes one change: the skill that a person wrote, or else an answer to repeated failures. Nothing takes effect. */
export const proposeChange = (written: Change | undefined): Effect.Effect<Proposed, Trouble, Agents | Records> =>
  Effect.gen(function* () {
    const documents = yield* Documents
    const { changes, rulings, policy } = yield* readLedger
    const open = openChange(changes)
    if (open !== undefined) {
      const next = open.state === "passed" ? `promote ${open.id}` : "trial"
      return yield* new BadInput({
        problem: `One change at a time: ${open.id} is still open.`,
        fix: `Run \`school learn ${next}\`, or \`school learn discard ${open.id}\`.`,
      })
    }
    const approved = yield* (yield* Agents).approved
    const lessons = lessonsOf(yield* (yield* Journal).index)
    const firstScores = firstScoresOf(yield* documents.list(EXAM_RESULTS))
    const tried = new Set(changes.map(({ id }) => id))
    const lastUsed = lessons.findLast(({ agent }) => approved.some(({ name }) => name === agent))?.agent
    const { draft, advice } =
      written === undefined
        ? propose({
            trajectories: storedAs(Trajectory, yield* documents.list(TRAJECTORIES)),
            since: rulings.findLast(({ kind }) => kind !== "discard")?.at ?? "",
            policy,
            approved,
            scoreOf: (agent, domain) => standingOf(lessons, agent, domain, firstScores.get(agent)).score,
            tried,
          })
        : { draft: draftOf(written, lastUsed ?? approved[0].name, { policy, approved }, null), advice: [] }
    if (draft === null) return { proposal: null, advice }
    if (tried.has(draft.id)) {
      return yield* new BadInput({
        problem: `This skill was proposed before, as ${draft.id}, and trying it until it passes would prove nothing.`,
        fix: "Change its text.",
      })
    }
    yield* keep(`${PROPOSALS}/${draft.id}.json`, { ...draft, at: yield* nowIso } satisfies Proposal)
    return { proposal: yield* summaryNow(draft.id), advice }
  }).pipe(alone)

/** `revert` takes back a promoted change. `discard` drops one that is still open. */
export const withdrawChange = (
  id: string,
  ruling: Pick<Ruling, "by" | "reason"> & { readonly kind: "revert" | "discard" },
): Effect.Effect<ChangeSummary, Trouble, Records> =>
  Effect.gen(function* () {
    const { summary, proposal } = yield* findChange(yield* readLedger, id)
    const fitting = summary.state === "promoted" ? "revert" : openChange([summary]) ? "discard" : null
    if (fitting === ruling.kind) return yield* recordRuling(proposal, ruling)
    return yield* new BadInput({
      problem: `${id} is ${summary.state.replace("_", " ")}, so there is nothing to ${ruling.kind}.`,
      fix: fitting === null ? "It is not in force." : `Run \`school learn ${fitting} ${id}\`.`,
    })
  }).pipe(alone)
