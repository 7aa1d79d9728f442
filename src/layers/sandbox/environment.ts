import { existsSync } from "node:fs"
import { join } from "node:path"
import { isNetworkVariable } from "../../domain/network.ts"
import type { Env } from "../../services/project.ts"

/** Variables that name a toolchain's folder. The folder is readable too. */
export const TOOLCHAIN_FOLDERS = [
  "RUSTUP_HOME",
  "PYENV_ROOT",
  "RBENV_ROOT",
  "ASDF_DIR",
  "ASDF_DATA_DIR",
  "MISE_DATA_DIR",
  "VOLTA_HOME",
  "UV_PYTHON_INSTALL_DIR",
  "GOROOT",
  "JAVA_HOME",
  "DOTNET_ROOT",
  "DEVELOPER_DIR",
  "SDKROOT",
  "LOCALE_ARCHIVE",
  "PLAYWRIGHT_BROWSERS_PATH",
]

const ALWAYS = ["PATH", "LANG", "RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION", ...TOOLCHAIN_FOLDERS]

const defined = (entries: ReadonlyArray<readonly [string, string | undefined]>): Env =>
  Object.fromEntries(entries.filter(([, value]) => value !== undefined))

/** Where version managers look by default. The command's home folder is a new one, so they must be told. */
const UNDER_HOME = {
  RUSTUP_HOME: ".rustup",
  VOLTA_HOME: ".volta",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
  UV_PYTHON_INSTALL_DIR: ".local/share/uv/python",
  PYTHONUSERBASE: ".local",
}

const managersIn = (home: string | undefined): ReadonlyArray<readonly [string, string]> =>
  home === undefined
    ? []
    : Object.entries(UNDER_HOME)
        .map(([name, path]) => [name, join(home, path)] as const)
        .filter(([, path]) => existsSync(path))

interface Place {
  readonly network: boolean
  readonly tmp: string
  readonly home: string
}

/** The command's own variables, over the few of ours that any program needs. */
export const environmentFor = (ours: Env, own: Env, { network, tmp, home }: Place): Env => ({
  PATH: "/usr/local/bin:/usr/bin:/bin",
  HOME: home,
  TMPDIR: tmp,
  LANG: process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8",
  ...defined((own["HOME"] ?? home) === ours["HOME"] ? [] : managersIn(ours["HOME"])),
  // A proxy's address may hold a password, so a command without the network does not get it.
  ...defined(Object.entries(ours).filter(([name]) => ALWAYS.includes(name) || (network && isNetworkVariable(name)))),
  ...defined(Object.entries(own)),
})
