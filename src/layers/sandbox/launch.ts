import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Unavailable } from "../../services/errors.ts"
import type { Command, Exited, Process } from "../../services/process.ts"

const NOT_FOUND = 127

/**
 * The first thing to run inside a sandbox. It prints one byte before it starts the command, so an exit without
 * output is the sandbox's own failure, which no command can imitate. If we have died by then, that write fails.
 */
export const announced = (argv: ReadonlyArray<string>): ReadonlyArray<string> => [
  "/bin/sh",
  "-c",
  `command -v -- "$1" >/dev/null || exit ${NOT_FOUND}; printf . || exit; "$@"; exit $?`,
  "sh",
  ...argv,
]

export interface Launch {
  /** A sandbox around an `announced` command. */
  readonly command: Command
  readonly program: string
  readonly failure: (said: string) => Unavailable
}

export const launch = (
  processes: Context.Tag.Service<Process>,
  { command, program, failure }: Launch,
): Effect.Effect<Exited, Unavailable> =>
  Effect.gen(function* () {
    let printed = 0
    const onStdout = (chunk: Buffer): void => {
      const own = printed === 0 ? chunk.subarray(1) : chunk
      printed += chunk.length
      if (own.length > 0) command.onStdout?.(own)
    }
    const exited = yield* processes.run({ ...command, onStdout })
    if (printed > 0 || exited.timedOut) {
      return printed === exited.stdout.length ? { ...exited, stdout: exited.stdout.subarray(1) } : exited
    }
    return yield* exited.code === NOT_FOUND
      ? new Unavailable({
          service: program,
          problem: `Could not start ${program}: it was not found in the sandbox.`,
          fix: "Check that it is installed and on PATH, or add its folder to `sandbox_paths.read` in .school/config.yaml.",
        })
      : failure(exited.stderr.toString())
  })
