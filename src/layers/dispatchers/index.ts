import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { DispatcherName } from "../../domain/envelope.ts"
import { Agents } from "../../services/agents.ts"
import { Dispatchers } from "../../services/dispatcher.ts"
import { Project } from "../../services/project.ts"
import { Sandbox } from "../../services/sandbox.ts"
import type { CrewNeeds } from "../crews/index.ts"
import { findFirstMate, findOrca } from "../crews/programs.ts"
import { once } from "../once.ts"
import { makeLocalDispatcher } from "./local.ts"

/** Crews run outside our sandbox, so being installed is not enough: they must be enabled. */
const chain: Effect.Effect<ReadonlyArray<DispatcherName>, never, Project> = Effect.gen(function* () {
  const { config, env } = yield* Project
  if (!config.crew.enabled) return ["local"]
  const crews: Array<DispatcherName> = []
  if (findFirstMate(env) !== undefined) crews.push("firstmate")
  if (findOrca(env) !== undefined) crews.push("direct-orca")
  if (crews.length === 0)
    yield* Effect.logWarning("Crews are enabled, but neither FirstMate nor Orca is installed. Run `school doctor`.")
  return [...crews, "local"]
})

export const DispatchersLive: Layer.Layer<Dispatchers, never, Agents | CrewNeeds | Sandbox> = Layer.effect(
  Dispatchers,
  Effect.gen(function* () {
    const [agents, sandbox, local] = [yield* Agents, yield* Sandbox, yield* makeLocalDispatcher]
    const here = Effect.provide(yield* Effect.context<CrewNeeds>())
    const crews = yield* once(
      Effect.promise(() => import("../crews/index.ts")).pipe(Effect.flatMap((loaded) => here(loaded.crewDispatcher))),
    )
    return {
      chain: yield* once(here(chain)),
      get: (name) => (name === "local" ? Effect.succeed(local) : crews),
      check: Effect.flatMap(agents.approved, Effect.forEach(agents.check)).pipe(
        Effect.zipRight(Effect.asVoid(sandbox.check)),
      ),
    }
  }),
)
