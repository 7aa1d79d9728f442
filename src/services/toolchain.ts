import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { VerifyConfig } from "../domain/config/schema.ts"
import type { Unavailable } from "./errors.ts"
import type { Env } from "./project.ts"
import type { Confinement } from "./sandbox.ts"
import type { Workspace } from "./workspaces.ts"

/** How a project is set up, built and tested: its config, with the gaps filled by detection at the base. */
export interface VerifyPlan {
  readonly settings: VerifyConfig
  readonly setup: ReadonlyArray<string>
  readonly build: ReadonlyArray<string>
  readonly format: ReadonlyArray<string>
  readonly checks: ReadonlyArray<string>
  readonly commands: ReadonlyArray<string>
  readonly environment: "nix" | "host"
  /** Changes whenever the same tree could give other results: the plan, the tools' versions, the Nix shell. */
  readonly fingerprint: string
}

export interface TestResult {
  /** The enclosing suites and the test's own name. It does not hold the file, so a test may move. */
  readonly name: string
  readonly status: "pass" | "fail" | "skip"
  /** Relative to the repository, where the runner tells it. */
  readonly file?: string | undefined
  readonly line?: number | undefined
  readonly message?: string | undefined
}

export interface CommandRun {
  readonly command: string
  readonly code: number | null
  readonly timedOut: boolean
  /** Null if the runner printed nothing that we can read. */
  readonly tests: ReadonlyArray<TestResult> | null
  /** False if the runner stopped before the end of its own plan or summary. */
  readonly complete: boolean
  /** The end of what it printed. */
  readonly output: string
  readonly ms: number
}

/** A workspace with the project's setup in place. */
export interface Prepared {
  /** What any other command, such as an agent, needs in order to use that setup. */
  readonly env: Env
  readonly confinement: Pick<Confinement, "read" | "write" | "mounts">
  /** Runs one shell line in the sandbox. */
  readonly shell: (line: string) => Effect.Effect<CommandRun, Unavailable>
  /** Runs a test command in the sandbox, with the services up. `files` narrows it where the runner allows. */
  readonly test: (line: string, files?: ReadonlyArray<string>) => Effect.Effect<CommandRun, Unavailable>
}

/** The base asks for Nix, and Nix is missing or its shell does not evaluate. */
export class ShellUnavailable extends Data.TaggedError("ShellUnavailable")<{ readonly reason: string }> {}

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
