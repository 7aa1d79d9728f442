import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { agentNamed, PRESET_BY_NAME } from "../../domain/agents/presets.ts"
import { type AgentConfig, PRESETS } from "../../domain/config/schema.ts"
import { Agents } from "../../services/agents.ts"
import { Unavailable } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"
import { onDisk } from "../files.ts"
import { findProgram, locateAgent, missingProgram } from "./program.ts"
import { runAgent, type RunNeeds } from "./run.ts"

const noAgent = (): Unavailable =>
  new Unavailable({
    service: "agent",
    problem: `No coding agent was found: none of ${PRESETS.join(", ")} is on PATH.`,
    fix: `Install one (${PRESET_BY_NAME.claude.install}), or give your own command under \`agents\` in .school/config.yaml.`,
  })

export const AgentsLive: Layer.Layer<Agents, never, RunNeeds> = Layer.effect(
  Agents,
  Effect.gen(function* () {
    const project = yield* Project
    const needs = yield* Effect.context<RunNeeds>()
    const firstFound = (): ReadonlyArray<AgentConfig> =>
      PRESETS.filter((name) => findProgram(name, project.env["PATH"]) !== undefined)
        .slice(0, 1)
        .map((name) => agentNamed(name, []))
    return {
      approved: Effect.suspend(() => {
        const agents = project.config.agents.length > 0 ? project.config.agents : firstFound()
        return Arr.isNonEmptyReadonlyArray(agents) ? Effect.succeed(agents) : noAgent()
      }),
      check: (agent) =>
        Effect.flatMap(
          onDisk(() => locateAgent(agent, project.root, project)),
          (located) =>
            typeof located === "string"
              ? new Unavailable({ service: agent.name, ...missingProgram(agent, located) })
              : Effect.void,
        ),
      run: (request) => Effect.provide(runAgent(request), needs),
    }
  }),
)
