import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Delivery, Order, RuntimeIds } from "../domain/dispatch.ts"
import type { DispatcherName } from "../domain/envelope.ts"
import type { BadInput, Unavailable } from "./errors.ts"

/** Runs an agent on an order and captures its work. However the agent ends, that is a `Delivery`, not an error. */
export interface Dispatcher {
  /** If interrupted, it leaves what `recover` needs. */
  readonly dispatch: (
    order: Order,
    started: (ids: RuntimeIds) => Effect.Effect<void>,
  ) => Effect.Effect<Delivery, Unavailable>
  /**
   * What became of a dispatch that was cut off. Finished work is delivered as finished; otherwise the ending is
   * `interrupted`, with any partial work. `adopt` waits for an agent that is still running; `stop` ends it.
   */
  readonly recover: (order: Order, mode: "adopt" | "stop") => Effect.Effect<Delivery, Unavailable>
}

export class Dispatchers extends Context.Tag("school-core/Dispatchers")<
  Dispatchers,
  {
    /** Those that are set up, in the order of fallback. `local` is last. */
    readonly chain: Effect.Effect<ReadonlyArray<DispatcherName>>
    readonly get: (name: DispatcherName) => Effect.Effect<Dispatcher>
    /** Fails, with the fix, if no agent could be run: none is installed, or there is no sandbox. */
    readonly check: Effect.Effect<void, BadInput | Unavailable>
  }
>() {}
