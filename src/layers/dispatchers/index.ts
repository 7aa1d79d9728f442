import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Agents } from "../../services/agents.ts"
import { Dispatchers } from "../../services/dispatcher.ts"
import { Sandbox } from "../../services/sandbox.ts"
import { makeLocalDispatcher } from "./local.ts"

export const DispatchersLive: Layer.Layer<
  Dispatchers,
  never,
  Effect.Effect.Context<typeof makeLocalDispatcher> | Sandbox
> = Layer.effect(
  Dispatchers,
  Effect.gen(function* () {
    const [agents, sandbox, local] = [yield* Agents, yield* Sandbox, yield* makeLocalDispatcher]
    return {
      chain: Effect.succeed(["local"] as const),
      get: () => Effect.succeed(local),
      check: Effect.flatMap(agents.approved, Effect.forEach(agents.check)).pipe(
        Effect.zipRight(Effect.asVoid(sandbox.check)),
      ),
    }
  }),
)
