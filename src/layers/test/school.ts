import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as S from "effect/Schema"
import { AgentConfig, Config } from "../../domain/config/schema.ts"
import type { CycleServices } from "../../pipeline/cycle.ts"
import { Agents } from "../../services/agents.ts"
import { ContextSources } from "../../services/context.ts"
import type { Documents } from "../../services/journal.ts"
import { LearningOverSources } from "../learning/index.ts"
import { NoNotifier, NoProgress } from "../quiet.ts"
import { type Script, scriptedLayer } from "./scripted.ts"
import { stateOver } from "./state.ts"
import { surroundingsLayer } from "./surroundings.ts"
import type { World } from "./world.ts"

export interface TestOptions extends Script {
  /** As in `.school/config.yaml`. */
  readonly config?: typeof Config.Encoded
}

/** Every service of a cycle, with no process, disk or network. Two of these over one world are two runners. */
export const testLayer = (world: World, options: TestOptions = {}): Layer.Layer<CycleServices | Documents> => {
  const config = S.decodeSync(Config)(options.config ?? {})
  const [first = S.decodeSync(AgentConfig)({ name: "scripted" }), ...others] = config.agents
  const agents = Layer.succeed(Agents, {
    approved: Effect.succeed([first, ...others] as const),
    check: () => Effect.void,
    run: () => Effect.dieMessage("the scripted dispatcher and judges run no agent"),
  })
  const outside = [stateOver(world.state), surroundingsLayer(world, config), scriptedLayer(world, options)] as const
  return Layer.provideMerge(
    LearningOverSources,
    Layer.mergeAll(...outside, agents, Layer.succeed(ContextSources, []), NoNotifier, NoProgress),
  )
}
