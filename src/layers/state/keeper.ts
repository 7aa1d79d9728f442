import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Segment } from "../../domain/state/segments.ts"
import { type BadInput, Unavailable } from "../../services/errors.ts"
import type { BranchMove } from "../../services/journal.ts"
import type { ClaimHeld, LeaseLost } from "../../services/lease.ts"
import type { CloneLease } from "./clone-lease.ts"
import type { Plumbing } from "./plumbing.ts"

export type Fenced<A> = Effect.Effect<A, BadInput | LeaseLost | Unavailable>

/** What a claim can do beyond this clone's pending files. */
export interface Fence {
  readonly lease: CloneLease
  /** Stores what is pending for the issue where other runners see it, and renews the lease there. */
  readonly checkpoint: Fenced<void>
  readonly publish: (segment: Segment, moves: ReadonlyArray<BranchMove>) => Fenced<void>
  /** Costs nothing, unless the lease may have run out unseen, as while the machine slept. */
  readonly confirm: Effect.Effect<void, LeaseLost>
  /** Keeps the lease alive elsewhere. It ends only by failing. */
  readonly keepAlive: Effect.Effect<never, LeaseLost>
}

/** Puts pending state on the branch: in this clone alone, or on a remote that runners share. */
export interface Keeper {
  readonly take: (
    issue: string,
    force: boolean,
  ) => Effect.Effect<Fence, BadInput | ClaimHeld | Unavailable, Scope.Scope>
  readonly refresh: Effect.Effect<void, Unavailable>
  readonly sync: Effect.Effect<void, BadInput | Unavailable>
  /** Stores what this process has written since the last sync, if anything. */
  readonly flush: Effect.Effect<void, BadInput | Unavailable>
}

export const CHECKPOINT_MESSAGE = "Checkpoint school state [skip ci]\n"

export const branchRef = (branch: string): string => `refs/heads/${branch}`

/** Moving a branch under its checkout would show the user changes that they never made. */
export const refuseCheckedOut = (plumbing: Plumbing, branch: string): Effect.Effect<void, Unavailable> =>
  Effect.flatMap(plumbing.isCheckedOut(branchRef(branch)), (inUse) =>
    inUse
      ? new Unavailable({
          service: "branch",
          problem: `The branch ${branch} is checked out, so it was left as it is.`,
          fix: "Switch to another branch; the next cycle brings it up to date.",
        })
      : Effect.void,
  )

export const warnOf = (error: { readonly message: string }): Effect.Effect<void> => Effect.logWarning(error.message)
