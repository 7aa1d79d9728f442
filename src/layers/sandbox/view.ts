import { existsSync, lstatSync, mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { homedir, tmpdir } from "node:os"
import { dirname, extname, join, resolve } from "node:path"
import type { Env, Project } from "../../services/project.ts"
import { isWithin, trace } from "./paths.ts"
import { toolchainPaths } from "./toolchains.ts"

/** What every confined command sees of this machine, before its own paths are added. */
export interface View {
  readonly home: string
  readonly read: ReadonlyArray<string>
  readonly write: ReadonlyArray<string>
  /** Hidden even where they lie inside something readable. */
  readonly hidden: ReadonlyArray<string>
}

/** Nothing else of the machine is there: no other disk, no `/run`, and so no socket of a daemon or a desktop. */
const SYSTEM = [
  "/usr",
  "/bin",
  "/sbin",
  "/lib",
  "/lib32",
  "/lib64",
  "/etc",
  "/opt",
  "/sys",
  "/snap",
  "/nix/store",
  "/nix/var/nix/profiles",
  "/run/current-system",
  "/var/cache/fontconfig",
]

/** Root owns the machine's keys and password hashes, so it could read them with no privilege at all. */
const closedToOthers = (folder: string, depth: number): ReadonlyArray<string> =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.isSymbolicLink()) return []
    const path = join(folder, entry.name)
    const stats = lstatSync(path, { throwIfNoEntry: false })
    if (stats === undefined) return []
    if ((stats.mode & 0o004) === 0) return entry.isDirectory() || stats.size > 0 ? [path] : []
    return entry.isDirectory() && depth > 1 ? closedToOthers(path, depth - 1) : []
  })

/** Parts of a home folder that may have been moved into the system's folders. */
const movedHome = (env: Env): ReadonlyArray<string> => [
  ...["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"].flatMap((name) => env[name] || []),
  ...["credentials", "credentials.toml"].flatMap((name) => (env["CARGO_HOME"] ? join(env["CARGO_HOME"], name) : [])),
]

/** What does not exist cannot be shown, and all that a command wrote there would vanish with its sandbox. */
const made = (path: string): string => {
  if (existsSync(path)) return path
  const isFile = extname(path) !== ""
  mkdirSync(isFile ? dirname(path) : path, { recursive: true })
  if (isFile) writeFileSync(path, "", { flag: "a" })
  return path
}

const homeIn = (env: Env): string => resolve(env["HOME"] ?? homedir())

const configured = ({ env, root, config }: Project["Type"], kind: "read" | "write"): ReadonlyArray<string> =>
  config.sandbox_paths[kind].map((path) =>
    resolve(
      root,
      path.replace(/^~(?=\/|$)/, () => homeIn(env)),
    ),
  )

/** Whether `sandbox_paths.write` shows it already. To show it again for reading would take the writing away. */
export const isMadeWritable = (project: Project["Type"], path: string): boolean =>
  configured(project, "write").some((folder) => isWithin(path, trace(folder)?.real ?? folder))

export const viewOf = (project: Project["Type"]): View => {
  const { env, root, gitDir } = project
  const home = homeIn(env)
  const hidden = [
    home,
    homedir(),
    root,
    gitDir,
    tmpdir(),
    "/home",
    "/Users",
    "/etc/gitconfig",
    // A CI runner under /opt keeps its own credentials beside its checkouts.
    ...(/^\/opt\/[^/]+/.exec(root) ?? []),
    ...movedHome(env),
    ...(process.getuid?.() === 0 ? closedToOthers("/etc", 3) : []),
  ]
    .flatMap((path) => trace(path)?.real ?? [])
    // A service account's home may be `/` or `/usr/sbin`.
    .filter((path) => !/^\/(?:usr\/?)?(?:s?bin)?$/.test(path))
  const system = SYSTEM.filter((folder) => !hidden.includes(folder))
  return {
    home,
    hidden: [...new Set(hidden)],
    read: [
      ...system,
      ...toolchainPaths({ env, home: trace(home)?.real ?? home, system, hidden }),
      ...configured(project, "read"),
    ],
    write: configured(project, "write").map(made),
  }
}
