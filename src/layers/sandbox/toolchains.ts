import { existsSync, readdirSync } from "node:fs"
import { basename, dirname, isAbsolute, join } from "node:path"
import { CERTIFICATES } from "../../domain/network.ts"
import type { Env } from "../../services/project.ts"
import { TOOLCHAIN_FOLDERS } from "./environment.ts"
import { isWithin, trace } from "./paths.ts"

/** What shims and launchers reach for under the home folder. None of these holds a login. */
const IN_HOME = [
  ".rustup",
  ".volta",
  ".asdf",
  ".tool-versions",
  ".nvm/versions",
  ".local/lib",
  ".local/pipx/venvs",
  ".local/share/pipx/venvs",
  ".local/share/uv/python",
  ".local/share/uv/tools",
  ".local/share/mise",
  ".cache/node/corepack",
  ".cache/ms-playwright",
  "Library/Caches/ms-playwright",
]

/** A folder with one of these is an installation and nothing else: pyenv and its kin, a venv, conda, Go, a JDK, Homebrew. */
const INSTALLATION_MARKS = ["shims", "pyvenv.cfg", "conda-meta", "pkg/tool", "lib/jvm.cfg", "Cellar"]

/** Beside any other `bin` there may be credentials, as in `~/.cargo`, so only these are shown. */
const BESIDE_BIN = ["lib", "lib64", "libexec", "include", "share"]

const linksIn = (folder: string): ReadonlyArray<string> => {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
      entry.isSymbolicLink() ? [join(folder, entry.name)] : [],
    )
  } catch {
    return []
  }
}

/** What the programs in a folder need in order to run. */
const neededBy = (folder: string, home: string): ReadonlyArray<string> => {
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0]
  if (packages !== undefined) return [packages]
  const prefix = dirname(folder)
  if (!/^(?:s?bin|shims)$/.test(basename(folder)) || [home, join(home, ".local"), "/tmp"].includes(prefix)) return []
  return INSTALLATION_MARKS.some((mark) => existsSync(join(prefix, mark)))
    ? [prefix]
    : [folder, ...BESIDE_BIN.map((name) => join(prefix, name))]
}

export interface Surroundings {
  readonly env: Env
  readonly home: string
  /** Readable anyway. */
  readonly system: ReadonlyArray<string>
  /** No toolchain may show one of these as a whole. */
  readonly hidden: ReadonlyArray<string>
}

/** The paths outside the system's folders that PATH, the running Node and the version managers need. */
export const toolchainPaths = ({ env, home, system, hidden }: Surroundings): ReadonlyArray<string> => {
  const isSystem = (path: string): boolean => system.some((folder) => isWithin(path, folder))
  const onPath = (env["PATH"] ?? "").split(":").filter((folder) => isAbsolute(folder))
  const folders = [...new Set(onPath.flatMap((folder) => trace(folder)?.real ?? []))]
  // A distribution's own links stay within the system, and there are hundreds of them.
  const links = folders.filter((folder) => !/^\/(?:usr\/)?s?bin$|^\/nix\/store\//.test(folder)).flatMap(linksIn)
  const programs = [process.execPath, ...links].flatMap((program) => {
    const real = trace(program)?.real
    return real === undefined || isSystem(real) ? [] : [{ program, real }]
  })
  const homes = new Set([...folders, ...programs.map(({ real }) => dirname(real))])
  const wanted = [
    ...onPath,
    ...[...homes].filter((folder) => !isSystem(folder)).flatMap((folder) => neededBy(folder, home)),
    ...programs.map(({ program }) => program),
    ...IN_HOME.map((path) => join(home, path)),
    ...[...TOOLCHAIN_FOLDERS, ...CERTIFICATES].flatMap((name) => env[name] ?? []).filter((path) => isAbsolute(path)),
  ]
  return [...new Set(wanted)].filter((path) => {
    const real = trace(path)?.real
    return real !== undefined && !hidden.some((secret) => isWithin(secret, real))
  })
}
