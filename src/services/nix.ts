import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"

/** What entering a development shell does: it sets these variables, then runs this bash script. */
export interface NixShell {
  readonly env: Readonly<Record<string, string>>
  readonly hook: string
}

/** The base asks for Nix, and Nix is missing or its shell does not evaluate. */
export class ShellUnavailable extends Data.TaggedError("ShellUnavailable")<{ readonly reason: string }> {}

export class Nix extends Context.Tag("school-core/Nix")<
  Nix,
  {
    /** The `verifyShell` of the flake in this folder. It runs nothing in the shell, so no failing test can fail it. */
    readonly verifyShell: (folder: string) => Effect.Effect<NixShell, ShellUnavailable>
  }
>() {}
