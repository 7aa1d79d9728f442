import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import { newestFirst } from "../../domain/story/order.ts"
import { Journal } from "../../services/journal.ts"
import { readingLayer } from "./reading.ts"

/** The issues that have a route, for the shell. Outside a repository there are none, and that is no error. */
export const issueIds = (): Promise<ReadonlyArray<string>> =>
  Effect.flatMap(Journal, ({ index }) => index).pipe(
    Effect.map((index) => [...new Set(newestFirst(index).map(({ issue }) => issue))]),
    Effect.provide(readingLayer),
    Effect.orElseSucceed(() => []),
    Logger.withMinimumLogLevel(LogLevel.None),
    Effect.runPromise,
  )
