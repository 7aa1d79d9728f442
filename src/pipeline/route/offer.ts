import * as Effect from "effect/Effect"
import { beadOf, branchOf } from "../../domain/names.ts"
import type { NewEvent } from "../../domain/route/events.ts"
import type { Step } from "../../domain/route/next-step.ts"
import { eventsOf, type Route } from "../../domain/route/route.ts"
import { type BadInput, Unavailable } from "../../services/errors.ts"
import { type BranchMove, Journal } from "../../services/journal.ts"
import type { Claim, LeaseLost } from "../../services/lease.ts"
import type { Progress } from "../../services/progress.ts"
import { Publisher } from "../../services/publisher.ts"
import { Repository } from "../../services/repository.ts"
import { record } from "./record.ts"

const PUSHED_MEANWHILE: NewEvent = {
  type: "RepairAsked",
  cause: "conflict",
  reason: "someone pushed to the branch meanwhile",
  feedback: [
    {
      from: "conflict",
      text: "Someone added commits to the branch. They are merged into your workspace: keep them working.",
    },
  ],
}

/** Waiting would not mend this one, and each new runner would pay for the work again. */
const WORKFLOW_REFUSED: NewEvent = {
  type: "Blocked",
  on: "repair",
  reason:
    "GitHub does not let this token push a change to .github/workflows. Make that change by hand, or ask for the work without it",
  diagnosis: { failure_edge: "environment", failure_mode: "auth", next_action: "human_decision" },
}

/** Whether an earlier route of the same issue left the branch at this commit. */
const leftByEarlierRoute = (
  { opened }: Route,
  commit: string,
): Effect.Effect<boolean, BadInput | Unavailable, Journal> =>
  Effect.gen(function* () {
    const beads = Array.from({ length: opened.generation - 1 }, (_, index) =>
      beadOf(opened.bd_id ?? opened.issue, index + 1),
    )
    const earlier = yield* (yield* Journal).read(beads)
    return earlier.some((route) => eventsOf(route, "Published").some((published) => published.commit === commit))
  })

/** Moves the branch and journals the verdict as one act. It never moves a branch off a commit that is not ours. */
export const offer = (
  claim: Claim,
  route: Route,
  { round, commit, event, draft }: Extract<Step, { do: "offer" }>,
): Effect.Effect<Route, BadInput | LeaseLost | Unavailable, Journal | Progress | Publisher | Repository> =>
  Effect.gen(function* () {
    const repository = yield* Repository
    const { opened, published } = route
    const branch = branchOf(opened.issue, draft && !(yield* Publisher).hasPullRequests ? "draft" : "final")
    const head = yield* repository.branchHead(branch)
    const moves: Array<BranchMove> = []
    const alreadyOut = head === commit || (head !== null && published?.branch === branch && published.commit === commit)
    if (!alreadyOut) {
      const ours =
        head === null || round.dispatch.parents.includes(head) || (yield* repository.mergeBase(head, commit)) === head
      if (!ours && published?.branch === branch) return yield* record(claim, opened.bead, [PUSHED_MEANWHILE])
      if (!ours && !(yield* leftByEarlierRoute(route, head))) {
        return yield* new Unavailable({
          service: "branch",
          problem: `The branch ${branch} holds someone else's commits.`,
          fix: "Rename or delete it.",
        })
      }
      moves.push({ branch, from: head, to: commit })
    }
    if (!draft && published !== null && published.branch !== branch) {
      const draftHead = yield* repository.branchHead(published.branch)
      if (draftHead === published.commit && !(yield* repository.isCheckedOut(published.branch)))
        moves.push({ branch: published.branch, from: draftHead, to: null })
    }
    return yield* record(claim, opened.bead, [event, { type: "Published", branch, commit, draft }], moves).pipe(
      Effect.catchIf(
        ({ message }) => /refusing to allow .* workflow/.test(message),
        () => record(claim, opened.bead, [WORKFLOW_REFUSED]),
      ),
    )
  }).pipe(Effect.withSpan("publish"))
