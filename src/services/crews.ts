import * as Context from "effect/Context"
import * as Data from "effect/Data"
import type * as Effect from "effect/Effect"
import type { Berth, CrewFiles, Worktree } from "../domain/crews/crew.ts"
import type { Deliverable } from "../domain/dispatch.ts"

/** Orca or FirstMate is missing, down or has refused. The next dispatcher takes the work. */
export class CrewUnavailableError extends Data.TaggedError("CrewUnavailableError")<{
  readonly problem: string
  readonly fix: string
}> {
  override get message(): string {
    return `${this.problem} ${this.fix}`
  }
}

/** The running Orca app, for this repository. */
export class Orca extends Context.Tag("school-core/Orca")<
  Orca,
  {
    readonly ready: Effect.Effect<void, CrewUnavailableError>
    readonly create: (name: string) => Effect.Effect<Worktree, CrewUnavailableError>
    readonly find: (name: string) => Effect.Effect<Worktree | null, CrewUnavailableError>
    /** Types a shell line into a new terminal, and gives its handle. The terminal has Orca's environment, not ours. */
    readonly start: (worktree: Worktree, line: string) => Effect.Effect<string, CrewUnavailableError>
    /** Ends all that runs in the worktree's terminals. */
    readonly stop: (worktree: Worktree) => Effect.Effect<void, CrewUnavailableError>
    /** Deletes the worktree with its work. Gives its branch, if Orca kept that. Harmless to repeat. */
    readonly remove: (worktree: Worktree) => Effect.Effect<string | null, CrewUnavailableError>
  }
>() {}

export interface SpawnRequest {
  readonly id: string
  readonly deliverable: Deliverable
  readonly brief: string
  /** The shell line that starts the agent. The worktree's path is added as its last word. */
  readonly line: string
}

/** FirstMate's `fm-spawn.sh`, on its Orca backend. */
export class FirstMate extends Context.Tag("school-core/FirstMate")<
  FirstMate,
  {
    readonly filesOf: (id: string) => Effect.Effect<CrewFiles, CrewUnavailableError>
    /** Success means that the line was typed, not that the agent started. A failure may leave a worktree. */
    readonly spawn: (request: SpawnRequest) => Effect.Effect<Berth, CrewUnavailableError>
  }
>() {}
