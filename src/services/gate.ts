import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { VerifyConfig } from "../domain/config/schema.ts"
import type { GateFinding, GateResult } from "../domain/gate/result.ts"
import type { Unavailable } from "./errors.ts"

export interface GateRequest {
  readonly base: string
  readonly commit: string
  /** Never read from the change under test. */
  readonly settings: VerifyConfig
  /** The labels: `refactor`, `behavior-change` and `harness-change` alter what is asked. */
  readonly labels: ReadonlyArray<string>
  /** A fix for a bug always needs its proof. */
  readonly fixesBug: boolean
  /** Run everything again, whatever is cached. */
  readonly fresh?: boolean | undefined
}

export class Gate extends Context.Tag("school-core/Gate")<
  Gate,
  {
    /** A gate that cannot run answers `skipped` or `unavailable`. It fails only on an outage of this machine. */
    readonly verify: (request: GateRequest) => Effect.Effect<GateResult, Unavailable>
    /** The secrets check alone, which a commit must pass before it leaves the machine. */
    readonly secrets: (base: string, commit: string) => Effect.Effect<ReadonlyArray<GateFinding>, Unavailable>
  }
>() {}
