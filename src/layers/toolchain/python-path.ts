import { chmodSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { installedFiles } from "../../domain/toolchain/python-project.ts"
import { foldersOf } from "../../domain/toolchain/shell.ts"
import { joinPath } from "../../domain/toolchain/tree.ts"
import type { Unavailable } from "../../services/errors.ts"
import { onDisk, writeWhole } from "../files.ts"
import type { Preparing } from "./setup.ts"
import type { Site } from "./shell.ts"

/** Makes the checkout's Python projects importable, as `pip install -e` would, without running a build. */
export const withPythonPath = (site: Site, { tree, cache }: Preparing): Effect.Effect<Site, Unavailable, Scope.Scope> =>
  Effect.gen(function* () {
    const { plan, env, confinement } = site
    const projects = foldersOf(plan.commands).filter((folder) =>
      ["pyproject.toml", "setup.py", "setup.cfg"].some((name) => tree.has(joinPath(folder, name))),
    )
    if (projects.length === 0 && !plan.commands.includes("pytest")) return site
    const installed = yield* cache.scratch
    yield* onDisk(() => {
      for (const [path, text] of projects.flatMap((folder) => installedFiles(tree, folder))) {
        writeWhole(join(installed, path), text)
        chmodSync(join(installed, path), 0o755)
      }
    })
    const roots = (projects.length === 0 ? [""] : projects).map((folder) => {
      const sources = joinPath(folder, "src")
      const holdsPackages = !tree.has(`${sources}/__init__.py`)
      return [join(site.cwd, folder), ...(holdsPackages ? [join(site.cwd, sources)] : [])]
    })
    return {
      ...site,
      env: {
        ...env,
        // Last, so that no program of the project can stand in for the runner.
        PATH: `${env["PATH"]}:${installed}/bin`,
        PYTHONPATH: [...(env["PYTHONPATH"]?.split(":") ?? []), ...roots.flat(), installed].join(":"),
      },
      confinement: { ...confinement, read: [...confinement.read, installed] },
    }
  })
