import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { RouteEvent } from "../domain/route/events.ts"
import type { Route } from "../domain/route/route.ts"
import type { RouteSummary } from "../domain/route/summary.ts"
import type { Digest } from "../domain/state/digests.ts"
import { type BadInput, Unavailable } from "./errors.ts"
import type { Claim, LeaseLost } from "./lease.ts"

export interface BranchMove {
  /** A short name, such as `school/issue-7`. */
  readonly branch: string
  /** Where it must be now, so that a person's commits are never overwritten. Null: it must not exist. */
  readonly from: string | null
  /** Null deletes it. */
  readonly to: string | null
}

/** Why `publish` refuses a move: the branch is neither where it must be nor already where it should go. */
export const branchMoved = (branch: string): Unavailable =>
  new Unavailable({
    service: "branch",
    problem: `Someone else has moved the branch ${branch}, so it was left as it is.`,
    fix: "Keep their commits under another name and delete the branch; the next cycle publishes it.",
  })

/** The durable state, on the branch `school-state`. All that is written to it is redacted first. */
export class Journal extends Context.Tag("school-core/Journal")<
  Journal,
  {
    /** Takes in other runners' state. It pushes nothing and moves no local branch. */
    readonly refresh: Effect.Effect<void, Unavailable>
    /** Takes in other runners' state, and checkpoints and pushes ours. If it fails, ours is kept for the next time. */
    readonly sync: Effect.Effect<void, BadInput | Unavailable>
    readonly index: Effect.Effect<ReadonlyArray<RouteSummary>, BadInput | Unavailable>
    readonly read: (beads: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<Route>, BadInput | Unavailable>
    /**
     * For more routes than are worth holding: what `keep` takes from each issue, in no set order. It is given the
     * digests of the issue's routes at the time `now`, and its journal as stored.
     */
    readonly scan: <A>(
      now: number,
      keep: (digests: ReadonlyArray<Digest>, lines: Uint8Array) => A,
    ) => Effect.Effect<ReadonlyArray<A>, BadInput | Unavailable>
    /** The issue's newest route. */
    readonly latest: (issue: string) => Effect.Effect<Route | undefined, BadInput | Unavailable>
    /** The events outlive this process, all or none. The first of a route are its `Opening`. */
    readonly append: (
      claim: Claim,
      bead: string,
      events: ReadonlyArray<RouteEvent>,
    ) => Effect.Effect<Route, LeaseLost | Unavailable>
    /** What was appended now outlives this machine too, where there is a remote, and so do these capture refs. */
    readonly checkpoint: (
      claim: Claim,
      captures?: ReadonlyArray<string>,
    ) => Effect.Effect<void, LeaseLost | Unavailable>
    /** Appends the events and moves the branches as one act, and only while the claim holds. */
    readonly publish: (
      claim: Claim,
      bead: string,
      events: ReadonlyArray<RouteEvent>,
      moves: ReadonlyArray<BranchMove>,
    ) => Effect.Effect<Route, LeaseLost | Unavailable>
  }
>() {}

/** Other JSON on `school-state`, by its path under `data/`: trajectories, consolidations, policy, exams, ETags. */
export class Documents extends Context.Tag("school-core/Documents")<
  Documents,
  {
    /** Undefined if there is none. */
    readonly get: (path: string) => Effect.Effect<unknown, BadInput | Unavailable>
    /** Every document under a folder, by path. */
    readonly list: (folder: string) => Effect.Effect<ReadonlyMap<string, unknown>, BadInput | Unavailable>
    /** Redacted, and stored with the next checkpoint or sync. The last writer of a path wins. Undefined removes it. */
    readonly put: (path: string, value: unknown) => Effect.Effect<void, Unavailable>
  }
>() {}
