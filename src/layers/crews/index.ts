import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { FirstMate, Orca } from "../../services/crews.ts"
import type { Dispatcher } from "../../services/dispatcher.ts"
import type { Process } from "../../services/process.ts"
import { dispatchCrew, recoverCrew, type Supervision } from "./dispatcher.ts"
import { FirstMateLive } from "./firstmate.ts"
import { OrcaLive } from "./orca.ts"

export type CrewNeeds = Exclude<Supervision, FirstMate | Orca> | Process

/** Both `firstmate` and `direct-orca`. They differ only in who makes the worktree, and where the crew's files are. */
export const crewDispatcher: Effect.Effect<Dispatcher, never, CrewNeeds> = Effect.map(
  Effect.context<CrewNeeds>(),
  (needs) => {
    const here = Effect.provide(Layer.provideMerge(Layer.merge(OrcaLive, FirstMateLive), Layer.succeedContext(needs)))
    return {
      dispatch: (order, started) => here(dispatchCrew(order, started)),
      recover: (order, mode) => here(recoverCrew(order, mode)),
    }
  },
)
