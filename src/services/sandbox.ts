import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Unavailable } from "./errors.ts"
import type { Command, Exited } from "./process.ts"

/** A folder or file shown at another path. Only bubblewrap can do that: elsewhere `from` is open where it is. */
export interface Mount {
  readonly from: string
  readonly to: string
  readonly writable: boolean
}

/** The system and its toolchains are always readable. Nothing else is, unless it is named here. */
export interface Confinement {
  /** Without it, the command has a loopback of its own. */
  readonly network: boolean
  readonly read: ReadonlyArray<string>
  readonly write: ReadonlyArray<string>
  readonly mounts?: ReadonlyArray<Mount> | undefined
  /** One of these paths, which bubblewrap shows at its `plainPath`. Its own path is then a link there. */
  readonly checkout?: string | undefined
  /** Where we are root, bubblewrap shows the command another user id: PostgreSQL, for one, refuses to run as root. */
  readonly unprivileged?: boolean | undefined
}

export type Run = (command: Command, confinement: Confinement) => Effect.Effect<Exited, Unavailable>

export class Sandbox extends Context.Tag("school-core/Sandbox")<
  Sandbox,
  {
    /** Which sandbox works here. Fails with the install command if one is required and none does. */
    readonly check: Effect.Effect<"bubblewrap" | "seatbelt" | "off", Unavailable>
    /**
     * The command sees `command.env` over a minimal environment (PATH, HOME, TMPDIR, LANG and the toolchains' own).
     * HOME and TMPDIR are empty, writable and its own.
     * When it ends, or we die, every process that it started ends.
     */
    readonly run: Run
  }
>() {}
