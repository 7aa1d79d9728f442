import { createHash } from "node:crypto"
import { realpathSync, statSync } from "node:fs"
import { join } from "node:path"
import which from "which"
import { HOST_TOOLS } from "../../domain/toolchain/detect/detect.ts"
import type { NixShell } from "../../services/nix.ts"
import type { Env } from "../../services/project.ts"
import { ifPresent, packageFile } from "../files.ts"

export const digest = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, 32)

export const runnerHooks = (): string => packageFile("assets", "runners")

export interface Host {
  readonly path: string
  /** The programs that we care about and found. */
  readonly tools: ReadonlySet<string>
  /** Changes when one of them does. */
  readonly stamp: string
}

const TOOLCHAINS = ["node", "npm", "pnpm", "yarn", "python3", "go", "cargo", "rustc", "make", "cc"]
/** A version manager's launcher stays the same while these choose another version. */
const SELECTORS = [".rustup/settings.toml", ".rustup/update-hashes", ".pyenv/version", ".tool-versions"]

const stampOf = (path: string): unknown =>
  ifPresent(() => {
    const { size, mtimeMs } = statSync(path)
    return [realpathSync(path), size, mtimeMs]
  })

/** `run --watch` outlives an upgrade of the tools, and results from before one must not be compared with those after. */
const SURVEY_LASTS_MS = 60_000

const hosts = new WeakMap<Env, { readonly host: Host; readonly at: number }>()

/** The tools that commands will find. Their files stand for their versions, so that asking costs no subprocess. */
export const hostOf = (env: Env, shell: NixShell | null): Host => {
  // As in `nix develop`, the shell's programs come first and the host's stay within reach.
  const path = [shell?.env["PATH"], env["PATH"] ?? "/usr/bin:/bin"].filter((part) => part !== undefined).join(":")
  const known = hosts.get(env)
  if (known?.host.path === path && Date.now() - known.at < SURVEY_LASTS_MS) return known.host
  const host = survey(env, path)
  hosts.set(env, { host, at: Date.now() })
  return host
}

const survey = (env: Env, path: string): Host => {
  const found = [...TOOLCHAINS, ...HOST_TOOLS].flatMap((tool) => {
    const program = which.sync(tool, { path, nothrow: true })
    return program === null ? [] : [{ tool, program }]
  })
  const files = [...found.map(({ program }) => program), ...SELECTORS.map((file) => join(env["HOME"] ?? "/", file))]
  return {
    path,
    tools: new Set(found.map(({ tool }) => tool)),
    stamp: digest([process.platform, process.arch, files.map(stampOf), env["RUSTUP_TOOLCHAIN"], env["PYENV_VERSION"]]),
  }
}
