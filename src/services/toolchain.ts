import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { VerifyConfig } from "../domain/config/schema.ts"
import type { TestResult } from "../domain/toolchain/results/result.ts"
import type { Unavailable } from "./errors.ts"
import type { NixShell, ShellUnavailable } from "./nix.ts"
import type { Env } from "./project.ts"
import type { Confinement } from "./sandbox.ts"
import type { Workspace } from "./workspaces.ts"

/** How a project is set up, built and tested: its config, with the gaps filled by detection at the base. */
export interface VerifyPlan {
  readonly base: string
  readonly settings: VerifyConfig
  readonly setup: ReadonlyArray<string>
  /** For the caller to run in each checkout, before the checks and tests. */
  readonly build: ReadonlyArray<string>
  readonly format: ReadonlyArray<string>
  readonly checks: ReadonlyArray<string>
  readonly commands: ReadonlyArray<string>
  readonly environment: "nix" | "host"
  readonly shell: NixShell | null
  /** Changes whenever the same tree could give other results: the plan, the tools' versions, the Nix shell. */
  readonly fingerprint: string
}

export type { TestResult }

export interface CommandRun {
  readonly command: string
  readonly code: number | null
  readonly timedOut: boolean
  /** Null if the runner printed nothing that we can read. */
  readonly tests: ReadonlyArray<TestResult> | null
  /** False if the runner stopped before the end of its own plan or summary. */
  readonly complete: boolean
  /** It reported more results than are read, so `tests` is empty. */
  readonly overflowed?: boolean | undefined
  /** Tests outside the given `files` may have been left out. */
  readonly narrowed?: boolean | undefined
  /** The end of what it printed. */
  readonly output: string
  /** How many lines it printed in all. They are not counted for a test command. */
  readonly lines?: number | undefined
  readonly ms: number
}

/** A workspace with the project's setup in place. */
export interface Prepared {
  /** What any other command, such as an agent, needs in order to use that setup. */
  readonly env: Env
  readonly confinement: Pick<Confinement, "read" | "write" | "mounts" | "checkout">
  /** Runs one shell line in the sandbox. */
  readonly shell: (line: string) => Effect.Effect<CommandRun, Unavailable>
  /** Runs a test command in the sandbox, with the services up. `files` narrows it where the runner allows. */
  readonly test: (line: string, files?: ReadonlyArray<string>) => Effect.Effect<CommandRun, Unavailable>
}

export { ShellUnavailable } from "./nix.ts"

/** The manifests cannot be installed. A registry that cannot be reached is `Unavailable` instead. */
export class SetupFailed extends Data.TaggedError("SetupFailed")<{ readonly run: CommandRun }> {}

export class Toolchain extends Context.Tag("school-core/Toolchain")<
  Toolchain,
  {
    readonly plan: (base: string, settings: VerifyConfig) => Effect.Effect<VerifyPlan, ShellUnavailable | Unavailable>
    /** Setup is cached by its inputs as the workspace holds them. Nothing run afterwards can alter that cache. */
    readonly prepare: (
      plan: VerifyPlan,
      workspace: Workspace,
    ) => Effect.Effect<Prepared, SetupFailed | Unavailable, Scope.Scope>
  }
>() {}
