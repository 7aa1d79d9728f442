import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { Project } from "../../services/project.ts"
import type { Prepared, Toolchain } from "../../services/toolchain.ts"
import { cacheDir } from "../cache-dir.ts"
import { onDisk } from "../files.ts"
import { once } from "../once.ts"
import { makeCache } from "./cache.ts"
import { checkoutTree } from "./checkout-tree.ts"
import { namedPackages, planEnv } from "./environment.ts"
import { withGoCache } from "./go-cache.ts"
import { hostOf } from "./host.ts"
import { withPythonPath } from "./python-path.ts"
import { runTests } from "./run-tests.ts"
import { type SetupNeeds, withSetup } from "./setup.ts"
import { runLine } from "./shell.ts"

export const makePrepare: Effect.Effect<Context.Tag.Service<Toolchain>["prepare"], never, SetupNeeds> = Effect.gen(
  function* () {
    const project = yield* Project
    // This runs in the first caller's fiber, and that caller's scope must not become every later one's.
    const provided = Effect.provide(Context.omit(Scope.Scope)(yield* Effect.context<SetupNeeds>()))
    const openCache = yield* once(onDisk(() => makeCache(cacheDir(project))))
    const ports = yield* Effect.makeSemaphore(1)
    return (plan, workspace) =>
      Effect.gen(function* () {
        const { network, services } = plan.settings
        const host = yield* onDisk(() => hostOf(project.env, plan.shell))
        const preparing = { tree: checkoutTree(workspace.path), host, cache: yield* openCache }
        const checkout = workspace.path
        const confinement = {
          network,
          checkout,
          read: [...workspace.readPaths, ...namedPackages(plan)],
          write: [checkout],
        }
        const ready = yield* withSetup({ plan, cwd: checkout, env: planEnv(plan, host), confinement }, preparing).pipe(
          Effect.flatMap((site) => withGoCache(site, preparing)),
          Effect.flatMap((site) => withPythonPath(site, preparing)),
        )
        const site = { ...ready, env: { CI: "true", ...ready.env } }
        const { read, write, mounts } = ready.confinement
        // Without a loopback for each run, two instances of a service would want the same port.
        const ownLoopback = !network && project.config.sandbox !== "off" && process.platform === "linux"
        const inTurn = ports.withPermits(services.length === 0 || ownLoopback ? 0 : 1)
        return {
          env: ready.env,
          confinement: { read, write, mounts, checkout },
          shell: (command) => provided(runLine(site, { command })),
          test: (line, files) =>
            inTurn(provided(runTests({ site, host, scratch: preparing.cache.scratch }, line, files))),
        } satisfies Prepared
      }).pipe(provided)
  },
)
