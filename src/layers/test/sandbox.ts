import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Command } from "../../services/process.ts"
import { type Confinement, Sandbox } from "../../services/sandbox.ts"

export interface Reply {
  /** Default 0. Null for a command that a signal ended. */
  readonly code?: number | null
  readonly stdout?: string
  readonly stderr?: string
}

/** Starts nothing: `reply` answers for each command. */
export const scriptedSandbox = (reply: (command: Command, confinement: Confinement) => Reply): Layer.Layer<Sandbox> =>
  Layer.succeed(Sandbox, {
    check: Effect.succeed("off" as const),
    run: (command, confinement) =>
      Effect.sync(() => {
        const { code = 0, stdout = "", stderr = "" } = reply(command, confinement)
        const printed = { stdout: Buffer.from(stdout), stderr: Buffer.from(stderr) }
        command.onStdout?.(printed.stdout)
        command.onStderr?.(printed.stderr)
        return { ...printed, code, signal: code === null ? "SIGKILL" : null, timedOut: false, ms: 0 }
      }),
  })
