import { setFlagsFromString } from "node:v8"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as S from "effect/Schema"
import { Millis } from "../../domain/config/schema.ts"
import { parseDeadline } from "../../domain/deadline.ts"
import { cycleView } from "../../domain/route/cycle-view.ts"
import { liveLayer } from "../../layers/live.ts"
import { tracingLayer } from "../../layers/tracing.ts"
import { type CycleOptions, type CycleResult, runCycle } from "../../pipeline/cycle.ts"
import { watchCycles } from "../../pipeline/watch.ts"
import { BadInput } from "../../services/errors.ts"
import { execute } from "../execute.ts"
import { type OutputOptions, printJson } from "../output.ts"
import { progressLayer } from "../progress/index.ts"
import { renderCycle, writeJobSummary } from "../render/cycle.ts"

export interface RunOptions extends OutputOptions {
  readonly issue?: ReadonlyArray<string>
  readonly max?: number
  readonly until?: string
  readonly watch?: boolean
  readonly interval?: string
  readonly crews?: number
  readonly budgetUsd?: number
  readonly budgetMinutes?: number
}

const cycleOptions = (options: RunOptions): Effect.Effect<CycleOptions, BadInput> => {
  const now = Date.now()
  const until = options.until === undefined ? Infinity : parseDeadline(options.until, now)
  if (until === undefined || until < now)
    return new BadInput({
      problem: `--until "${options.until}" is not a time${until === undefined ? "" : " to come"}.`,
      fix: "Give one such as 06:30, 8h or 2030-01-01T06:30Z.",
    })
  const budget = { usd: options.budgetUsd ?? Infinity, ms: (options.budgetMinutes ?? Infinity) * 60_000 }
  return Effect.succeed({ issues: options.issue, max: options.max, until, crews: options.crews, budget })
}

const intervalOf = ({ interval }: RunOptions): Effect.Effect<number, BadInput> =>
  Effect.mapError(
    S.decodeUnknown(Millis)(interval),
    () => new BadInput({ problem: `--interval "${interval}" is not a duration.`, fix: "Give one such as 30s or 5m." }),
  )

export const run = (options: RunOptions): Promise<void> => {
  // A cycle keeps little of what it allocates, so a young generation that grows only adds 20 MiB to every fork.
  setFlagsFromString("--semi-space-growth-factor=1")
  const results: Array<CycleResult> = []
  const account = options.json ? process.stderr : process.stdout
  const show = (result: CycleResult): Effect.Effect<void> =>
    Effect.suspend(() => {
      if (results.at(-1)?.routes.length === 0) results.pop()
      if (options.json) results.push(result)
      account.write(`${renderCycle(result, account)}\n`)
      return writeJobSummary(result, process.env)
    })
  const services = Layer.merge(Layer.provideMerge(tracingLayer(process.env), liveLayer()), progressLayer(options))
  return execute(
    { ...options, soFar: () => (results.length === 0 ? {} : cycleView(results)) },
    Effect.gen(function* () {
      const limits = yield* cycleOptions(options)
      const intervalMs = yield* intervalOf(options)
      yield* Effect.provide(
        options.watch ? watchCycles({ ...limits, intervalMs, onCycle: show }) : Effect.flatMap(runCycle(limits), show),
        services,
      )
      if (options.json) printJson(cycleView(results))
    }),
  )
}
