import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { foldersOf, inFolder } from "../../domain/toolchain/shell.ts"
import { joinPath } from "../../domain/toolchain/tree.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Process } from "../../services/process.ts"
import type { Sandbox } from "../../services/sandbox.ts"
import { digest } from "./host.ts"
import { copyTree } from "./place.ts"
import type { Preparing } from "./setup.ts"
import { runLine, type Site } from "./shell.ts"

/**
 * Gives a checkout its own copy of a warm Go build cache. The original is written by the compiler alone, which runs
 * none of a project's code and files each result under a hash of its sources, so any checkout may warm it.
 */
export const withGoCache = (
  site: Site,
  { tree, host, cache }: Preparing,
): Effect.Effect<Site, Unavailable, Process | Sandbox | Scope.Scope> =>
  Effect.gen(function* () {
    const { plan, confinement } = site
    const modules = foldersOf(plan.commands).filter((folder) => tree.has(joinPath(folder, "go.mod")))
    if (modules.length === 0 || !host.tools.has("go")) return site
    const race = plan.commands.some((line) => line.includes(" -race")) ? "-race" : ""
    const command = modules.map((folder) => `(${inFolder(folder, `go test ${race} -exec true ./...`)})`).join("; ")
    const key = digest([command, host.stamp, site.env, modules.map((folder) => tree.text(joinPath(folder, "go.mod")))])
    const warm = yield* cache.entry(key, (entry) => {
      const compiling = { network: false, checkout: site.cwd, read: [...confinement.read, site.cwd], write: [entry] }
      const run = runLine({ ...site, env: { ...site.env, GOCACHE: entry }, confinement: compiling }, { command })
      return Effect.asVoid(run)
    })
    const own = join(yield* cache.scratch, "go-build")
    yield* copyTree(warm, own)
    return {
      ...site,
      env: { ...site.env, GOCACHE: own },
      confinement: { ...confinement, write: [...confinement.write, own] },
    }
  })
