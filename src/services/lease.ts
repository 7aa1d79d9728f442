import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Unavailable } from "./errors.ts"

export class ClaimHeld extends Data.TaggedError("ClaimHeld")<{ readonly issue: string }> {
  override get message(): string {
    return `Another runner is working on ${this.issue}. Wait for it, or stop it with \`school cancel\`.`
  }
}

export class LeaseLost extends Data.TaggedError("LeaseLost")<{ readonly issue: string }> {
  override get message(): string {
    return `The claim on ${this.issue} passed to someone else, so nothing was published from here.`
  }
}

/** The sole right to work on an issue. It is renewed until its scope closes. */
export interface Claim {
  readonly issue: string
  /** Never succeeds; fails as soon as the lease is seen to be another's. */
  readonly lost: Effect.Effect<never, LeaseLost>
}

export class Lease extends Context.Tag("school-core/Lease")<
  Lease,
  {
    /**
     * Once it returns, the journal holds all that earlier holders recorded. Closing the scope checkpoints the journal,
     * then releases the claim. `force` takes it from a live holder.
     */
    readonly claim: (
      issue: string,
      options?: { readonly force?: boolean },
    ) => Effect.Effect<Claim, ClaimHeld | Unavailable, Scope.Scope>
  }
>() {}
