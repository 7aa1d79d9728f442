import { join } from "node:path"
import * as Effect from "effect/Effect"
import { LAUNCHER } from "../../domain/crews/launcher.ts"
import type { Unavailable } from "../../services/errors.ts"
import { REPORT_WITHIN_MS, signalThrough } from "../agents/signal.ts"
import { awaitExit, type Watched } from "./watch.ts"

const PATIENCE_MS = { INT: REPORT_WITHIN_MS, TERM: 5000, KILL: 5000 }

/** Has the launcher signal its agent, and waits a while for it to go. It needs nothing of Orca, which may be down. */
export const signalAgent = (crew: Watched, name: keyof typeof PATIENCE_MS): Effect.Effect<void, Unavailable> =>
  Effect.suspend(() =>
    signalThrough(join(crew.folder, LAUNCHER.signals), name)
      ? // The wait's time limit must work in a finalizer too.
        Effect.interruptible(awaitExit(crew, PATIENCE_MS[name])).pipe(Effect.forkDaemon, Effect.flatten)
      : Effect.void,
  )

export const stopAgent = (crew: Watched): Effect.Effect<void, Unavailable> =>
  Effect.zipRight(signalAgent(crew, "TERM"), signalAgent(crew, "KILL"))
