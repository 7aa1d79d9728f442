import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { agentNamed } from "../../domain/agents/presets.ts"
import { NO_USAGE } from "../../domain/evidence.ts"
import { type AgentRequest, type AgentRun, Agents } from "../../services/agents.ts"

/** Agents that start no process: `play` stands for each run, which is `done` unless it says otherwise. */
export const scriptedAgents = (
  play: (request: AgentRequest) => Partial<AgentRun> = () => ({}),
  names: Arr.NonEmptyReadonlyArray<string> = ["claude"],
): Layer.Layer<Agents> =>
  Layer.succeed(Agents, {
    approved: Effect.sync(() => Arr.map(names, (name) => agentNamed(name, []))),
    check: () => Effect.void,
    run: (request) =>
      Effect.sync(() => ({ ending: "done", note: "", usage: NO_USAGE, runtime: {}, answer: "", ...play(request) })),
  })
