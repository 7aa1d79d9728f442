import * as Layer from "effect/Layer"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { AgentsLive } from "./agents/index.ts"
import { baseLayer } from "./base.ts"
import { DispatchersLive } from "./dispatchers/index.ts"
import { SensorLive } from "./entire/index.ts"
import { GateLive } from "./gate/index.ts"
import { JudgesLive } from "./judges/index.ts"
import { LearningLive } from "./learning/index.ts"
import type { ProjectOptions } from "./project.ts"
import { RepositoryLive } from "./repository/index.ts"
import { SandboxLive } from "./sandbox/index.ts"
import { StateLive } from "./state/index.ts"
import { ToolchainLive } from "./toolchain/index.ts"
import { NotifierLive, TrackerLive } from "./trackers.ts"
import { WorkspacesLive } from "./workspaces/index.ts"

const overBase = Layer.mergeAll(
  DispatchersLive,
  JudgesLive,
  GateLive,
  SensorLive,
  LearningLive,
  TrackerLive,
  NotifierLive,
).pipe(
  Layer.provideMerge(Layer.merge(ToolchainLive, AgentsLive)),
  Layer.provideMerge(WorkspacesLive),
  Layer.provideMerge(Layer.mergeAll(RepositoryLive, SandboxLive, StateLive)),
)

export type Live = Layer.Layer.Success<typeof overBase> | Layer.Layer.Success<ReturnType<typeof baseLayer>>

/** Every live service but `Progress`, for the repository at `cwd`. Building it starts one git command and writes nothing. */
export const liveLayer = (options: ProjectOptions = {}): Layer.Layer<Live, BadInput | Unavailable> =>
  Layer.provideMerge(overBase, baseLayer(options))
