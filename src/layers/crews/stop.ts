import { closeSync, constants, openSync, writeSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { LAUNCHER } from "../../domain/crews/launcher.ts"
import type { Unavailable } from "../../services/errors.ts"
import { awaitExit, type Watched } from "./watch.ts"

const PATIENCE_MS = 5000

/** Fails once the launcher has gone, so a pid that another process has since been given is never signalled. */
const signalAgent = ({ folder }: Watched, name: string): void => {
  const pipe = openSync(
    join(folder, LAUNCHER.signals),
    constants.O_WRONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW,
  )
  try {
    writeSync(pipe, `${name}\n`)
  } finally {
    closeSync(pipe)
  }
}

/** Ends a crew's agent and waits until it has gone. It needs nothing of Orca, which may be down or may refuse. */
export const stopAgent = (crew: Watched): Effect.Effect<void, Unavailable> =>
  Effect.gen(function* () {
    for (const name of ["TERM", "KILL"]) {
      if (yield* Effect.isFailure(Effect.try(() => signalAgent(crew, name)))) return
      // The wait's time limit must work in a finalizer too.
      yield* Effect.interruptible(awaitExit(crew, PATIENCE_MS)).pipe(Effect.forkDaemon, Effect.flatten)
    }
  })
