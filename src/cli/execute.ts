import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as FiberId from "effect/FiberId"
import * as Logger from "effect/Logger"
import * as Option from "effect/Option"
import * as RuntimeFlags from "effect/RuntimeFlags"
import * as RuntimeFlagsPatch from "effect/RuntimeFlagsPatch"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { EXIT } from "./exit-codes.ts"
import { type OutputOptions, printJson } from "./output.ts"
import { plain } from "./render/plain.ts"

const SIGNAL_EXITS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 } as const

const NO_FIBER_METRICS = RuntimeFlagsPatch.disable(RuntimeFlags.RuntimeMetrics)

const plainLogger = Logger.make(({ logLevel, message }) => {
  const text = plain([message].flat().join(" "))
  process.stderr.write(`${logLevel.label === "WARN" ? "warning: " : ""}${text}\n`)
})

interface Reporting extends OutputOptions {
  /** What was done before a command failed or was stopped, for its JSON. */
  readonly soFar?: () => object
}

const report = (options: Reporting, code: number, problem: string, fix: string): void => {
  process.stderr.write(`${plain(`error: ${problem}\n${fix}`, { keepLines: true })}\n`)
  if (options.json) printJson({ ...options.soFar?.(), error: { problem, fix, exit_code: code } })
  process.exitCode = code
}

/** Runs a command to its end. It may answer with an exit code. A signal interrupts it, so its finalizers run. */
export const execute = async (
  options: Reporting,
  command: Effect.Effect<number | void, BadInput | Unavailable>,
): Promise<void> => {
  const fiber = Effect.runFork(
    command.pipe(
      Effect.provide(Logger.replace(Logger.defaultLogger, plainLogger)),
      Effect.withRuntimeFlagsPatch(NO_FIBER_METRICS),
    ),
  )
  for (const [signal, code] of Object.entries(SIGNAL_EXITS)) {
    process.once(signal, () => {
      process.exitCode = code
      fiber.unsafeInterruptAsFork(FiberId.none)
    })
  }
  const exit = await new Promise<Exit.Exit<number | void, BadInput | Unavailable>>((resolve) =>
    fiber.addObserver(resolve),
  )
  if (Exit.isSuccess(exit)) {
    process.exitCode ??= exit.value ?? EXIT.done
    return
  }
  const error = Option.getOrUndefined(Cause.failureOption(exit.cause))
  if (error !== undefined)
    report(options, error._tag === "BadInput" ? EXIT.usage : EXIT.missing, error.problem, error.fix)
  else if (Cause.isInterruptedOnly(exit.cause))
    report(
      options,
      Number(process.exitCode),
      "Stopped by a signal.",
      "Finished work is kept: run the command again to go on.",
    )
  else
    report(
      options,
      EXIT.missing,
      `Internal error: ${Cause.pretty(exit.cause)}`,
      "Please report this as a bug. Finished work is kept.",
    )
}
