import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Nix } from "../../services/nix.ts"
import type { Process } from "../../services/process.ts"
import type { Project } from "../../services/project.ts"
import type { Repository } from "../../services/repository.ts"
import type { Sandbox } from "../../services/sandbox.ts"
import { Toolchain } from "../../services/toolchain.ts"
import type { Workspaces } from "../../services/workspaces.ts"
import { NixLive } from "../nix.ts"

type Needs = Process | Project | Repository | Sandbox | Workspaces

/** The toolchain over any Nix. Detection and the result readers are loaded on first use. */
export const ToolchainOverNix: Layer.Layer<Toolchain, never, Needs | Nix> = Layer.effect(
  Toolchain,
  Effect.gen(function* () {
    const context = yield* Effect.context<Needs | Nix>()
    const load = Effect.promise(() => Promise.all([import("./plan.ts"), import("./prepare.ts")])).pipe(
      Effect.flatMap(([{ makePlan }, { makePrepare }]) => Effect.all({ plan: makePlan, prepare: makePrepare })),
      Effect.provide(context),
    )
    const loaded = Effect.uninterruptible(yield* Effect.cached(load))
    return {
      plan: (base, settings) => Effect.flatMap(loaded, ({ plan }) => plan(base, settings)),
      prepare: (plan, workspace) => Effect.flatMap(loaded, ({ prepare }) => prepare(plan, workspace)),
    }
  }),
)

export const ToolchainLive: Layer.Layer<Toolchain, never, Needs> = Layer.provide(ToolchainOverNix, NixLive)
