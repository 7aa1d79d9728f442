import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Base, baseLayer } from "../../layers/base.ts"
import { StateLive } from "../../layers/state/index.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import { type Documents, Journal } from "../../services/journal.ts"
import { execute } from "../execute.ts"
import type { OutputOptions } from "../output.ts"

type Reader = Base | Journal | Documents

/** All that a command which only reads the journal needs: nothing of the pipeline is loaded. */
export const readingLayer: Layer.Layer<Reader, BadInput | Unavailable> = Layer.provideMerge(StateLive, baseLayer())

/** Takes in what other runners have pushed. With the remote away, the state at hand is still worth showing. */
export const catchUp: Effect.Effect<void, never, Journal> = Effect.flatMap(Journal, ({ refresh }) => refresh).pipe(
  Effect.catchAll(({ problem }) => Effect.logWarning(`This is the state as last fetched. ${problem}`)),
)

export const executeReading = (
  options: OutputOptions,
  command: Effect.Effect<void, BadInput | Unavailable, Reader>,
): Promise<void> => execute(options, Effect.provide(Effect.zipRight(catchUp, command), readingLayer))
