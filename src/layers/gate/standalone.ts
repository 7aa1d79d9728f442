import * as Layer from "effect/Layer"
import type { Runs } from "../../pipeline/gate/runner.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import type { Gate } from "../../services/gate.ts"
import { baseLayer } from "../base.ts"
import type { ProjectOptions } from "../project.ts"
import { RepositoryLive } from "../repository/index.ts"
import { SandboxLive } from "../sandbox/index.ts"
import { ToolchainLive } from "../toolchain/index.ts"
import { WorkspacesLive } from "../workspaces/index.ts"
import { GateLive } from "./index.ts"

/** The gate and what it stands on, with no tracker, agent or state. */
export const standaloneGate = (options: ProjectOptions): Layer.Layer<Gate | Runs, BadInput | Unavailable> =>
  GateLive.pipe(
    Layer.provideMerge(ToolchainLive),
    Layer.provideMerge(WorkspacesLive),
    Layer.provideMerge(Layer.merge(RepositoryLive, SandboxLive)),
    Layer.provideMerge(baseLayer(options)),
  )
