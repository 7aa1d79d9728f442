import { execFileSync, spawn } from "node:child_process"
import { once } from "node:events"
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { Config } from "../../src/domain/config/schema.ts"
import { baseLayer } from "../../src/layers/base.ts"
import { RepositoryLive } from "../../src/layers/repository/index.ts"
import { SandboxLive } from "../../src/layers/sandbox/index.ts"
import { WorkspacesLive } from "../../src/layers/workspaces/index.ts"
import { Repository } from "../../src/services/repository.ts"
import { Sandbox } from "../../src/services/sandbox.ts"
import { Workspaces } from "../../src/services/workspaces.ts"

/** Runs a generator with the live Repository, Workspaces and Sandbox of a checkout, as one process would. */
export const withLayers = async (repo, body, config = {}) =>
  Effect.all({ repository: Repository, workspaces: Workspaces, sandbox: Sandbox }).pipe(
    Effect.flatMap((services) => Effect.gen(() => body(services))),
    Effect.scoped,
    Effect.provide(
      Layer.mergeAll(RepositoryLive, WorkspacesLive, SandboxLive).pipe(
        Layer.provideMerge(baseLayer({ cwd: repo.dir, env: repo.env, config: Schema.decodeSync(Config)(config) })),
      ),
    ),
    Effect.runPromise,
  )

export const shell = (repo, cwd, script) =>
  execFileSync("sh", ["-ec", script], { cwd, env: repo.env, encoding: "utf8", stdio: "pipe" }).trimEnd()

/** Makes `deep`, a tree that is deeper than any path may be long. */
export const NEST = `path=$(printf 'a/%.0s' $(seq 450)); mkdir deep
for n in 1 2 3 4 5 6; do mkdir -p $path; mv deep $path; mv a deep; done`

/** Every entry of a folder but its own `.git`, with its mode and content. */
export const contentsOf = (dir, folder = "") =>
  Object.fromEntries(
    readdirSync(join(dir, folder)).flatMap((name) => {
      const path = join(folder, name)
      const stats = lstatSync(join(dir, path))
      const mode = (stats.mode & 0o777).toString(8)
      if (path === ".git") return []
      if (stats.isDirectory()) return [[`${path}/`, mode], ...Object.entries(contentsOf(dir, path))]
      if (stats.isSymbolicLink()) return [[path, `-> ${readlinkSync(join(dir, path))}`]]
      return [[path, `${mode} ${stats.isFile() ? readFileSync(join(dir, path), "utf8") : "special"}`]]
    }),
  )

export const captureOf = (path, start, name = "test") => ({
  path,
  start,
  base: start,
  parents: [start],
  message: "Do the work",
  ref: `refs/school/captures/${name}`,
})

/** Runs a script as the agent, at HEAD. Gives what it saw and printed, and the captured commit with its changes. */
export const work = (repo, script, config = {}) =>
  withLayers(
    repo,
    function* ({ workspaces }) {
      const start = repo.git("rev-parse", "HEAD")
      const { path } = yield* workspaces.acquire({ commit: start, purpose: "agent" })
      const saw = contentsOf(path)
      const printed = shell(repo, path, script)
      const commit = yield* workspaces.capture(captureOf(path, start))
      return { path, saw, printed, commit, changes: changesIn(repo, start, commit) }
    },
    config,
  )

export const changesIn = (repo, start, commit) =>
  commit === null
    ? []
    : repo
        .git("-c", "core.fsmonitor=false", "diff-tree", "-r", "-z", "--name-status", start, commit)
        .match(/\w\0[^\0]+/g)
        .map((row) => row.replace("\0", " "))

/** Starts `withLayers` in another process. `body` is the text of a generator's body. */
export const startElsewhere = (repo, body, config = {}) => {
  const script = `
    import * as Effect from "effect/Effect"
    import { withLayers, shell } from ${JSON.stringify(import.meta.url)}
    const repo = ${JSON.stringify({ dir: repo.dir, env: repo.env })}
    await withLayers(repo, function* ({ workspaces, sandbox }) { ${body} }, ${JSON.stringify(config)})`
  const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "-e", script], {
    stdio: ["ignore", "pipe", "inherit"],
  })
  return { child, said: once(child.stdout, "data").then(String), done: once(child, "exit") }
}
