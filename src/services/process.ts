import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Unavailable } from "./errors.ts"
import type { Env } from "./project.ts"

export interface Command {
  readonly argv: ReadonlyArray<string>
  readonly cwd: string
  /** The whole environment. Nothing is inherited. */
  readonly env: Env
  /** Standard input is closed after it. */
  readonly stdin?: string | Uint8Array | undefined
  /** Lets it open its output by name. A pipe holds less than a socket of what it writes just before it exits. */
  readonly truePipes?: boolean | undefined
  readonly timeoutMs?: number | undefined
  /** Only this many of the last bytes of each stream are kept. Default 1 MiB. */
  readonly keepBytes?: number | undefined
  readonly onStdout?: ((chunk: Buffer) => void) | undefined
  readonly onStderr?: ((chunk: Buffer) => void) | undefined
}

export interface Exited {
  /** Null if a signal ended it. */
  readonly code: number | null
  readonly signal: string | null
  readonly timedOut: boolean
  readonly stdout: Buffer
  readonly stderr: Buffer
  readonly ms: number
}

/** A long-lived child that we talk to. */
export interface Child {
  readonly stdin: NodeJS.WritableStream
  readonly stdout: NodeJS.ReadableStream
  readonly stderr: NodeJS.ReadableStream
}

/** The one way to start a subprocess. It fails only if the program cannot be started. */
export class Process extends Context.Tag("school-core/Process")<
  Process,
  {
    /** When it exits, times out or is interrupted, its whole process group ends. */
    readonly run: (command: Command) => Effect.Effect<Exited, Unavailable>
    /** It ends when the scope closes. */
    readonly open: (command: Pick<Command, "argv" | "cwd" | "env">) => Effect.Effect<Child, Unavailable, Scope.Scope>
  }
>() {}
