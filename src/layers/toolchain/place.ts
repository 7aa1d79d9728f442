import { cpSync, lstatSync, mkdirSync, readdirSync, type Stats, writeFileSync } from "node:fs"
import { basename, join } from "node:path"
import * as Effect from "effect/Effect"
import { LOCKFILES } from "../../domain/toolchain/setup/node.ts"
import type { Recipe } from "../../domain/toolchain/setup/recipe.ts"
import { folderOf, joinPath } from "../../domain/toolchain/tree.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Process } from "../../services/process.ts"
import type { Env } from "../../services/project.ts"
import { type Mount, Sandbox } from "../../services/sandbox.ts"
import { diskFailure, onDisk } from "../files.ts"
import { removeTree } from "../remove-tree.ts"

/** Runners and bundlers write here. Each checkout gets its own. */
const TOOL_CACHES = [".cache", ".vite", ".vite-temp", ".vitest", ".tmp", ".prisma", ".astro"]

const statsOf = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false })
const isFolder = (path: string): boolean => statsOf(path)?.isDirectory() === true
const isOurs = (path: string): boolean => /^(?:node_modules|target)$/.test(basename(path))

/** The topmost paths that a setup made. A folder that the checkout has too is entered, so that neither hides the other. */
const outputsOf = (tree: string, recipe: Recipe, checkout: string | null): ReadonlyArray<string> => {
  const given = new Set([...recipe.inputs, ...recipe.written.map(([path]) => path)])
  for (const path of given) given.add(folderOf(path))
  const visit = (folder: string): ReadonlyArray<string> =>
    readdirSync(join(tree, folder)).flatMap((name) => {
      const path = joinPath(folder, name)
      const there = checkout === null ? undefined : statsOf(join(checkout, path))
      if (!given.has(path) && (there === undefined || isOurs(path)))
        return [...LOCKFILES, "Cargo.lock"].includes(name) ? [] : [path]
      return isFolder(join(tree, path)) && (checkout === null || there?.isDirectory() === true) ? visit(path) : []
    })
  return visit("")
}

/** Gives each node_modules its mount points, and keeps it out of an agent's commit where the project does not. */
export const finishTree = (tree: string, recipe: Recipe): void => {
  for (const path of outputsOf(tree, recipe, null).filter(isOurs)) {
    const folder = join(tree, path)
    if (!isFolder(folder)) continue
    // npm deletes its own index before it changes a lockfile, which it could not do on a read-only mount.
    for (const name of [".gitignore", ".package-lock.json"]) removeTree(join(folder, name))
    writeFileSync(join(folder, ".gitignore"), "*\n")
    for (const name of basename(path) === "node_modules" ? TOOL_CACHES : []) {
      if (!isFolder(join(folder, name))) removeTree(join(folder, name))
      mkdirSync(join(folder, name), { recursive: true })
    }
  }
}

/** With its times, which cargo goes by. Where the file system can share blocks, no data is written. */
export const copyTree = (from: string, to: string): Effect.Effect<void, Unavailable, Process> =>
  Effect.gen(function* () {
    const flags = process.platform === "darwin" ? ["-cRpP"] : ["-a", "--reflink=auto"]
    const env = { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" }
    const { code, stderr } = yield* (yield* Process).run({ argv: ["cp", ...flags, from, to], cwd: "/", env })
    if (code !== 0) yield* diskFailure(stderr.toString().slice(0, 300).trim())
  })

export interface Placing {
  readonly tree: string
  readonly recipe: Recipe
  readonly checkout: string
  readonly scratch: string
}

/**
 * Shows a setup's outputs at their own paths in a checkout, so that a workspace's relative links lead into it.
 * Only bubblewrap can mount them read-only. Elsewhere the checkout gets a copy, which is as harmless to write.
 */
export const place = ({
  tree,
  recipe,
  checkout,
  scratch,
}: Placing): Effect.Effect<ReadonlyArray<Mount>, Unavailable, Process | Sandbox> =>
  Effect.gen(function* () {
    const canMount = (yield* (yield* Sandbox).check) === "bubblewrap"
    const mounts: Array<Mount> = []
    for (const path of yield* onDisk(() => outputsOf(tree, recipe, checkout))) {
      const [from, to] = [join(tree, path), join(checkout, path)]
      yield* onDisk(() => removeTree(to))
      if (!canMount || basename(path) !== "node_modules" || !isFolder(from)) {
        yield* copyTree(from, to)
        continue
      }
      mounts.push({ from, to, writable: false })
      yield* onDisk(() => {
        mkdirSync(to)
        for (const name of TOOL_CACHES.filter((cache) => isFolder(join(from, cache)))) {
          const own = join(scratch, `cache-${mounts.length}`)
          cpSync(join(from, name), own, { recursive: true, verbatimSymlinks: true })
          mounts.push({ from: own, to: join(to, name), writable: true })
        }
      })
    }
    return mounts
  })

/** The library by which many tools find node_modules/.cache gives up if node_modules is read-only, unless it is told. */
export const cacheHint = (mounts: ReadonlyArray<Mount>): Env => {
  const packages = ["", ".pnpm/node_modules/"].flatMap((under) => [
    `${under}find-cache-dir`,
    `${under}find-cache-directory`,
  ])
  const asking = mounts.find(({ from }) => packages.some((name) => statsOf(join(from, name)) !== undefined))
  return asking === undefined ? {} : { CACHE_DIR: join(asking.to, ".cache") }
}
