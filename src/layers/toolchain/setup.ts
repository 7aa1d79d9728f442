import { createHash } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type Recipe, recipeOf } from "../../domain/toolchain/setup/recipe.ts"
import type { Tree } from "../../domain/toolchain/tree.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Process } from "../../services/process.ts"
import type { Project } from "../../services/project.ts"
import type { Repository } from "../../services/repository.ts"
import type { Sandbox } from "../../services/sandbox.ts"
import type { SetupFailed } from "../../services/toolchain.ts"
import { onDisk, writeWhole } from "../files.ts"
import type { Cache } from "./cache.ts"
import { sizeWithin } from "./checkout-tree.ts"
import { usingKept } from "./environment.ts"
import { digest, type Host } from "./host.ts"
import { install, partsOf, runSetup } from "./install.ts"
import { cacheHint, finishTree, place } from "./place.ts"
import type { Site } from "./shell.ts"
import { trustedSettings } from "./trust.ts"

export type SetupNeeds = Process | Project | Repository | Sandbox

/** A checkout on its way to being prepared. */
export interface Preparing {
  readonly tree: Tree
  readonly host: Host
  readonly cache: Cache
}

const contentOf = (checkout: string, path: string): string | null =>
  sizeWithin(checkout, path) === null
    ? null
    : createHash("sha256")
        .update(readFileSync(join(checkout, path)))
        .digest("hex")

/** The cache's entry for a recipe. Null if it guessed the inputs of a line, and that line failed on them. */
const entryFor = (
  site: Site,
  recipe: Recipe,
  { tree, host, cache }: Preparing,
): Effect.Effect<string | null, SetupFailed | Unavailable, SetupNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const contents = yield* onDisk(() => recipe.inputs.map((path) => contentOf(site.cwd, path)))
    const wrongGuess = (entry: string): string => join(entry, "wrong-guess")
    const entry = yield* cache.entry(digest([recipe, contents, host.stamp, site.env, site.plan.shell]), (folder) =>
      trustedSettings(site.plan, { tree, tools: host.tools }, recipe).pipe(
        Effect.flatMap((trusted) => install(site, recipe, folder, { trusted, scratch: cache.scratch })),
        Effect.zipRight(onDisk(() => finishTree(partsOf(folder).tree, recipe))),
        Effect.catchIf(
          (failure) => failure._tag === "SetupFailed" && recipe.guessed,
          () => onDisk(() => writeWhole(wrongGuess(folder), "")),
        ),
      ),
    )
    return existsSync(wrongGuess(entry)) ? null : entry
  })

/** Puts the cached setup in place, then runs the lines that need the whole checkout. */
export const withSetup = (
  site: Site,
  preparing: Preparing,
  guessing = true,
): Effect.Effect<Site, SetupFailed | Unavailable, SetupNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const { tree, host, cache } = preparing
    const recipe = yield* onDisk(() => recipeOf(site.plan.setup, { tree, tools: host.tools }, guessing))
    const finished = (ready: Site): Effect.Effect<Site, SetupFailed | Unavailable, SetupNeeds> =>
      Effect.as(runSetup(ready, recipe.uncached, { trusted: null, scratch: cache.scratch }), ready)
    if (recipe.fetch.length + recipe.scripts.length === 0) return yield* finished(site)
    const entry = yield* entryFor(site, recipe, preparing)
    if (entry === null) return yield* withSetup(site, preparing, false)
    const parts = partsOf(entry)
    const mounts = yield* place({ tree: parts.tree, recipe, checkout: site.cwd, scratch: yield* cache.scratch })
    const confinement = { ...site.confinement, read: [...site.confinement.read, entry], mounts }
    return yield* finished({ ...site, env: { ...cacheHint(mounts), ...usingKept(site.env, parts.kept) }, confinement })
  })
