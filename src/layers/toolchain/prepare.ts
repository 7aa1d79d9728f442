import { createHash } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import type * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { decodeLossy } from "../../domain/text.ts"
import { CARGO_SETTINGS } from "../../domain/toolchain/setup/compiled.ts"
import { MANAGER_SETTINGS } from "../../domain/toolchain/setup/node.ts"
import { type Recipe, recipeOf } from "../../domain/toolchain/setup/recipe.ts"
import type { Tree } from "../../domain/toolchain/tree.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import type { Sandbox } from "../../services/sandbox.ts"
import type { SetupFailed, Toolchain } from "../../services/toolchain.ts"
import { cacheDir } from "../cache-dir.ts"
import { onDisk, writeWhole } from "../files.ts"
import { type Cache, makeCache } from "./cache.ts"
import { checkoutTree, sizeWithin } from "./checkout-tree.ts"
import { planEnv, usingKept } from "./environment.ts"
import { withGoCache } from "./go-cache.ts"
import { digest, type Host, hostOf } from "./host.ts"
import { install, partsOf, runSetup } from "./install.ts"
import { finishTree, place } from "./place.ts"
import { withPythonPath } from "./python-path.ts"
import { runTests } from "./run-tests.ts"
import { runLine, type Site } from "./shell.ts"

type Needs = Process | Project | Repository | Sandbox

const contentsOf = (checkout: string, paths: ReadonlyArray<string>): ReadonlyArray<string | null> =>
  paths.map((path) =>
    sizeWithin(checkout, path) === null
      ? null
      : createHash("sha256")
          .update(readFileSync(join(checkout, path)))
          .digest("hex"),
  )

/** Changed settings could send the caller's logins elsewhere, or run a program while they are visible. Null then. */
const trustedSettings = (
  base: string,
  tree: Tree,
  recipe: Recipe,
): Effect.Effect<string | null, Unavailable, Repository> =>
  Effect.gen(function* () {
    const repository = yield* Repository
    const isSetting = (path: string): boolean =>
      [...MANAGER_SETTINGS, ...CARGO_SETTINGS].some((name) => `/${path}`.endsWith(`/${name}`)) ||
      /\.yarn\/(?:releases|plugins)\//.test(path)
    const paths = recipe.inputs.filter(isSetting)
    for (const path of paths) {
      const before = yield* repository.readFile(base, path)
      if (before === null || decodeLossy(before) !== tree.text(path)) return null
    }
    return paths
      .filter((path) => !path.includes(".yarn/"))
      .map(tree.text)
      .join("\n")
  })

const withSetup = (
  site: Site,
  tree: Tree,
  host: Host,
  cache: Cache,
): Effect.Effect<Site, SetupFailed | Unavailable, Needs | Scope.Scope> =>
  Effect.gen(function* () {
    const { plan, cwd: checkout, confinement } = site
    const { scratch } = cache
    const recipe = yield* onDisk(() => recipeOf(plan.setup, { tree, tools: host.tools }))
    const inCheckout = (
      at: Site,
      lines: ReadonlyArray<string>,
    ): Effect.Effect<Site, SetupFailed | Unavailable, Needs> =>
      Effect.as(runSetup(at, lines, { trusted: null, scratch }), at)
    if (recipe.fetch.length + recipe.scripts.length === 0) return yield* inCheckout(site, recipe.uncached)

    const context = yield* Effect.context<Needs>()
    const key = digest([
      recipe,
      yield* onDisk(() => contentsOf(checkout, recipe.inputs)),
      host.stamp,
      site.env,
      plan.shell,
    ])
    const needsCheckout = (entry: string): string => join(entry, "needs-checkout")
    const entry = yield* cache.entry(key, (folder) =>
      trustedSettings(plan.base, tree, recipe).pipe(
        Effect.flatMap((trusted) => install(site, recipe, folder, { trusted, scratch })),
        Effect.zipRight(onDisk(() => finishTree(partsOf(folder).tree, recipe))),
        Effect.catchIf(
          (failure) => failure._tag === "SetupFailed" && recipe.guessed,
          () => onDisk(() => writeWhole(needsCheckout(folder), "")),
        ),
        Effect.provide(context),
      ),
    )
    if (existsSync(needsCheckout(entry))) return yield* inCheckout(site, plan.setup)

    const parts = partsOf(entry)
    const mounts = yield* place({ tree: parts.tree, recipe, checkout, scratch: yield* scratch })
    const read = [...confinement.read, entry]
    const ready = { ...site, env: usingKept(site.env, parts.kept), confinement: { ...confinement, read, mounts } }
    return yield* inCheckout(ready, recipe.uncached)
  })

export const makePrepare: Effect.Effect<Context.Tag.Service<Toolchain>["prepare"], never, Needs> = Effect.gen(
  function* () {
    const project = yield* Project
    const context = yield* Effect.context<Needs>()
    const provided = Effect.provide(context)
    const cache = makeCache(cacheDir(project))
    const ports = yield* Effect.makeSemaphore(1)
    return (plan, workspace) =>
      Effect.gen(function* () {
        const host = yield* onDisk(() => hostOf(project.env, plan.shell))
        const tree = checkoutTree(workspace.path)
        const confinement = { network: plan.settings.network, read: workspace.readPaths, write: [workspace.path] }
        const bare = { plan, cwd: workspace.path, env: planEnv(plan, host), confinement }
        const installed = yield* withSetup(bare, tree, host, cache)
        const compiled = yield* withGoCache({ site: installed, tree, host }, cache)
        const ready = yield* withPythonPath(compiled, tree, cache)
        const site = { ...ready, env: { CI: "true", ...ready.env } }
        const { read, write, mounts } = ready.confinement
        // Without a loopback for each run, two instances of a service would want the same port.
        const sharesPorts =
          plan.settings.services.length > 0 &&
          (plan.settings.network || project.config.sandbox === "off" || process.platform === "darwin")
        const inTurn = sharesPorts ? ports.withPermits(1) : <A>(run: A): A => run
        return {
          env: ready.env,
          confinement: { read, write, mounts },
          shell: (command: string) => provided(runLine(site, { command })),
          test: (line: string, files?: ReadonlyArray<string>) =>
            inTurn(provided(runTests({ site, host, scratch: cache.scratch }, line, files))),
        }
      }).pipe(provided)
  },
)
