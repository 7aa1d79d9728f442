import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { AgentConfig } from "../domain/config/schema.ts"
import type { Outcome } from "../domain/dispatch.ts"
import type { Capability } from "../domain/envelope.ts"
import type { Usage } from "../domain/evidence.ts"
import type { BadInput, Unavailable } from "./errors.ts"
import type { Env } from "./project.ts"
import type { Confinement } from "./sandbox.ts"

export interface AgentRequest {
  readonly agent: AgentConfig
  readonly prompt: string
  /** A file that holds the prompt, in one of `folders` or among `confinement.read`. */
  readonly promptFile: string
  readonly cwd: string
  /** `read` may change nothing. */
  readonly access: "write" | "read"
  /** Folders besides `cwd` that the prompt sends it to, with the same access. */
  readonly folders?: ReadonlyArray<string> | undefined
  readonly capability?: Capability | undefined
  readonly env?: Env | undefined
  readonly confinement?: Pick<Confinement, "read" | "write" | "mounts" | "checkout"> | undefined
  /** Where its output goes in the local store. */
  readonly logRef?: string | undefined
  /** Hears the time and cost so far, now and then and when the run is interrupted, since that gives no result. */
  readonly onSpent?: ((usage: Usage) => void) | undefined
}

export interface AgentRun extends Outcome {
  /** Its last message, as it gave it. */
  readonly answer: string
  /** A line of the answer was too long to keep. */
  readonly answerCut?: boolean | undefined
  /** For whatever it wrote: also removes the tokens of its own login. Default: the project's redactor. */
  readonly redact?: ((text: string) => string) | undefined
}

/** The coding agents' CLIs, each run in the sandbox and read by its own result. */
export class Agents extends Context.Tag("school-core/Agents")<
  Agents,
  {
    /** The configured agents, else the first agent CLI found. */
    readonly approved: Effect.Effect<readonly [AgentConfig, ...Array<AgentConfig>], BadInput | Unavailable>
    /** Fails, with the fix, if the agent's program is not installed. Starts nothing. */
    readonly check: (agent: AgentConfig) => Effect.Effect<void, Unavailable>
    readonly run: (request: AgentRequest) => Effect.Effect<AgentRun, Unavailable>
  }
>() {}
