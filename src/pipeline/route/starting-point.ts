import * as Effect from "effect/Effect"
import type { Dispatch, Feedback } from "../../domain/dispatch.ts"
import { earlierWork } from "../../domain/route/earlier-work.ts"
import type { Route } from "../../domain/route/route.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import { Repository } from "../../services/repository.ts"

export interface StartingPoint extends Pick<Dispatch, "base_ref" | "base" | "start" | "parents"> {
  readonly feedback: ReadonlyArray<Feedback>
}

const SHOWN_CONFLICTS = 50

const conflictsIn = (files: ReadonlyArray<string>): ReadonlyArray<Feedback> =>
  files.length === 0
    ? []
    : [
        {
          from: "conflict",
          text: `Resolve the conflict markers, keeping the intent of both sides, in: ${files.slice(0, SHOWN_CONFLICTS).join(", ")}`,
        },
      ]

/**
 * Where the next round starts. Until a branch is out, each round replaces the last as one commit on the base.
 * After that a round adds a commit to the branch as it now is, so a person's commits are never overwritten.
 */
export const startingPoint = (route: Route): Effect.Effect<StartingPoint, BadInput | Unavailable, Repository> =>
  Effect.gen(function* () {
    const repository = yield* Repository
    const { branch: base_ref, commit: tip } = yield* repository.tip
    const candidate = earlierWork(route, tip)
    // A round's commit may have stayed on another runner. What that round started from is then the next best.
    const choices = candidate === null ? [] : [candidate, { ...candidate, commit: candidate.round.dispatch.start }]
    const here = yield* Effect.filter(choices, ({ commit }) => Effect.map(repository.resolve(commit), Boolean))
    const earlier = here.find(({ commit, round }) => commit !== round.dispatch.base) ?? null
    const { published } = route
    const head = published === null ? null : ((yield* repository.branchHead(published.branch)) ?? published.commit)
    const unpublished = earlier !== null && earlier.commit !== published?.commit ? earlier : null
    if (unpublished !== null && (head === null || unpublished.round.dispatch.parents[0] === head)) {
      const { base, parents } = unpublished.round.dispatch
      return { base_ref, base, start: unpublished.commit, parents, feedback: [] }
    }
    if (head === null) return { base_ref, base: tip, start: tip, parents: [tip], feedback: [] }
    if (unpublished === null && (yield* repository.standing(head, tip)) === "conflict") {
      const merged = yield* repository.merge(head, tip)
      return {
        base_ref,
        base: tip,
        start: merged.commit,
        parents: [head, tip],
        feedback: conflictsIn(merged.conflicts),
      }
    }
    // With unpublished work here, a person pushed to the branch during our last round: theirs and ours are merged.
    const merged =
      unpublished === null ? { commit: head, conflicts: [] } : yield* repository.merge(unpublished.commit, head)
    const parents = [head, ...(unpublished?.round.dispatch.parents.slice(1) ?? [])]
    const base = (yield* repository.mergeBase(merged.commit, tip)) ?? tip
    return { base_ref, base, start: merged.commit, parents, feedback: conflictsIn(merged.conflicts) }
  })
