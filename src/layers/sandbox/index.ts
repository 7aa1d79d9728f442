import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { type Run, Sandbox } from "../../services/sandbox.ts"
import { makeBubblewrap } from "./bubblewrap.ts"
import { makeSeatbelt } from "./seatbelt.ts"
import { makeSupervise } from "./supervised.ts"

type Needs = Process | Project | Scope.Scope

const makeUnconfined: Effect.Effect<Run, Unavailable, Needs> = Effect.zipWith(
  Process,
  makeSupervise,
  (processes, supervise) =>
    (command, { network }) =>
      supervise(command, network, processes.run),
)

const MAKERS = { bubblewrap: makeBubblewrap, seatbelt: makeSeatbelt, off: makeUnconfined }

export const SandboxLive: Layer.Layer<Sandbox, never, Process | Project> = Layer.scoped(
  Sandbox,
  Effect.gen(function* () {
    const { config } = yield* Project
    const kind = config.sandbox === "off" ? "off" : process.platform === "darwin" ? "seatbelt" : "bubblewrap"
    const make: Effect.Effect<Run, Unavailable, Needs> = MAKERS[kind]
    const made = yield* Effect.cached(Effect.provide(make, yield* Effect.context<Needs>()))
    const run: Run = (command, confinement) =>
      Effect.flatMap(Effect.uninterruptible(made), (start) => start({ truePipes: true, ...command }, confinement))
    const probe = run({ argv: ["/bin/sh", "-c", ":"], cwd: "/", env: {} }, { network: false, read: [], write: [] })
    const probed = yield* Effect.cached(kind === "off" ? Effect.void : probe)
    return { run, check: Effect.as(Effect.uninterruptible(probed), kind) }
  }),
)
