import { fileURLToPath } from "node:url"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as S from "effect/Schema"
import { Config } from "../../src/domain/config/schema.ts"
import { baseLayer } from "../../src/layers/base.ts"
import { NixLive } from "../../src/layers/nix.ts"
import { RepositoryLive } from "../../src/layers/repository/index.ts"
import { SandboxLive } from "../../src/layers/sandbox/index.ts"
import { ToolchainOverNix } from "../../src/layers/toolchain/index.ts"
import { WorkspacesLive } from "../../src/layers/workspaces/index.ts"
import { Toolchain } from "../../src/services/toolchain.ts"
import { Workspaces } from "../../src/services/workspaces.ts"
import { makeRepo } from "./repo.ts"

export const OUR_MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url))

export const manifest = (fields) => JSON.stringify({ name: "sample", version: "1.0.0", ...fields })

/** `status name` for each result, sorted. */
export const outcomes = (run) => run.tests?.map(({ status, name }) => `${status} ${name}`).toSorted() ?? null

/** A repository with the live toolchain. The runners and package managers that we depend on are on its PATH. */
export const toolchainProject = (files, { sandbox = "off", verify = {}, env = {}, nix = NixLive, read = [] } = {}) => {
  const repo = makeRepo(files)
  const base = repo.git("rev-parse", "HEAD")
  const config = S.decodeUnknownSync(Config)({
    sandbox,
    sandbox_paths: { read },
    verify: { ...verify, env: { NODE_PATH: OUR_MODULES, ...verify.env } },
  })
  const PATH = `${OUR_MODULES}/.bin:${process.env.PATH}`
  const RUSTUP_HOME = process.env.RUSTUP_HOME ?? `${process.env.HOME}/.rustup`
  const layer = ToolchainOverNix.pipe(
    Layer.provide(nix),
    Layer.provideMerge(Layer.merge(SandboxLive, WorkspacesLive)),
    Layer.provideMerge(RepositoryLive),
    Layer.provideMerge(baseLayer({ cwd: repo.dir, env: { ...repo.env, PATH, RUSTUP_HOME, ...env }, config })),
  )
  const run = (effect) => Effect.runPromise(effect.pipe(Effect.merge, Effect.scoped, Effect.provide(layer)))
  const planAt = (commit) => Effect.flatMap(Toolchain, (toolchain) => toolchain.plan(commit, config.verify))
  const inCheckout = (use, commit = base) =>
    Effect.scoped(
      Effect.gen(function* () {
        const plan = yield* planAt(base)
        const workspace = yield* (yield* Workspaces).acquire({ commit, purpose: "clean" })
        return yield* use(yield* (yield* Toolchain).prepare(plan, workspace), plan, workspace)
      }),
    )
  /** Each call has layers of its own, as a new process would. It gives the result of `use`, or the failure. */
  const prepared = (use, commit = base) => run(inCheckout(use, commit))
  return {
    repo,
    run,
    inCheckout,
    prepared,
    plan: (commit = base) => run(planAt(commit)),
    shell: (line, commit = base) => prepared((ready) => ready.shell(line), commit),
    /** Builds, then runs the first test command. */
    test: ({ only, commit = base }: { only?: Array<string>; commit?: string } = {}) =>
      prepared(
        (ready, plan) => Effect.zipRight(Effect.forEach(plan.build, ready.shell), ready.test(plan.commands[0], only)),
        commit,
      ),
  }
}
