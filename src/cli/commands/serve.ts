import * as Effect from "effect/Effect"
import { liveBoard } from "../../board/live.ts"
import { serveOnLoopback } from "../../board/server.ts"
import { RepositoryLive } from "../../layers/repository/index.ts"
import { Journal } from "../../services/journal.ts"
import { type OutputOptions, printResult } from "../output.ts"
import { catchUp, executeReading } from "./reading.ts"

const FETCH_EVERY = "30 seconds"

export interface ServeOptions extends OutputOptions {
  readonly port?: number
}

/** A signal is how a server is meant to end, so it is no error. */
const untilSignalled = Effect.async<void>((resume) => {
  for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) {
    process.removeAllListeners(signal).once(signal, () => resume(Effect.void))
  }
})

export const serve = (options: ServeOptions): Promise<void> =>
  executeReading(
    options,
    Effect.gen(function* () {
      // State that cannot be read is reported here, before there is a page to fail.
      yield* (yield* Journal).index
      const url = yield* serveOnLoopback(options.port ?? 0, liveBoard())
      printResult(options, { url }, () => `The board is live at ${url}\nPress Ctrl-C to stop it.`)
      yield* catchUp.pipe(Effect.delay(FETCH_EVERY), Effect.forever, Effect.forkScoped)
      yield* untilSignalled
    }).pipe(Effect.scoped, Effect.provide(RepositoryLive)),
  )
