import { copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { succeeded } from "../../domain/gate/run.ts"
import { oneLine } from "../../domain/text.ts"
import type { Recipe } from "../../domain/toolchain/setup/recipe.ts"
import {
  cargoRoutes,
  fetchVariables,
  outageIn,
  routeSettings,
  routeVariables,
} from "../../domain/toolchain/setup/registry.ts"
import { Unavailable } from "../../services/errors.ts"
import { type Env, Project } from "../../services/project.ts"
import type { Sandbox } from "../../services/sandbox.ts"
import { type CommandRun, SetupFailed } from "../../services/toolchain.ts"
import { onDisk, readIfPresent, writeWhole } from "../files.ts"
import { sizeWithin } from "./checkout-tree.ts"
import { homesIn } from "./environment.ts"
import { runLine, type Site } from "./shell.ts"

const NOT_FOUND = 127

/** The caller's own settings for each package manager, at the same place in a scratch home. */
const SETTINGS_FILES = [".npmrc", ".config/pip/pip.conf", ".pip/pip.conf"]
const LOGIN_FILES = [".netrc", ".yarnrc", ".yarnrc.yml", ".git-credentials", ".config/go/env"]

const CARGO_CONFIG = ".cargo/config.toml"

const callersFile = (env: Env, name: string): string | undefined => {
  const moved: Env = {
    ".npmrc": env["NPM_CONFIG_USERCONFIG"] ?? env["npm_config_userconfig"],
    ".config/pip/pip.conf": env["PIP_CONFIG_FILE"],
    [CARGO_CONFIG]: env["CARGO_HOME"] && join(env["CARGO_HOME"], "config.toml"),
  }
  return readIfPresent(moved[name] ?? join(env["HOME"] ?? "/", name))?.toString()
}

export interface Access {
  /** The project's own settings for its package managers, if the caller's logins may be used with them; else null. */
  readonly trusted: string | null
  readonly scratch: Effect.Effect<string, Unavailable, Scope.Scope>
}

/** A site with the network and the caller's registries. Its home folder goes when the scope closes, logins and all. */
const online = (site: Site, { trusted, scratch }: Access): Effect.Effect<Site, Unavailable, Project | Scope.Scope> =>
  Effect.gen(function* () {
    const { env } = yield* Project
    const home = yield* scratch
    const texts = yield* onDisk(() =>
      [...SETTINGS_FILES, ...(trusted === null ? [] : LOGIN_FILES)].flatMap((name) => {
        const text = callersFile(env, name)
        if (text !== undefined) writeWhole(join(home, name), trusted === null ? routeSettings(text) : text)
        return text ?? []
      }),
    )
    const variables = trusted === null ? routeVariables(env) : fetchVariables(env, [trusted, ...texts].join("\n"))
    const certificates = [
      ...Object.entries(variables).flatMap(([name, value]) =>
        /cert|ca(?:file|info|_bundle)/i.test(name) ? value : [],
      ),
      ...texts.flatMap((text) => /^\s*(?:cafile|cert)\s*=\s*(.+)/m.exec(text)?.[1] ?? []),
    ]
    const rustup = env["RUSTUP_HOME"] ?? join(env["HOME"] ?? "/", ".rustup")
    const { read, write } = site.confinement
    return {
      ...site,
      env: {
        ...variables,
        npm_config_fetch_retries: "1",
        npm_config_fetch_retry_mintimeout: "1000",
        ...site.env,
        HOME: home,
        RUSTUP_HOME: rustup,
      },
      confinement: { ...site.confinement, network: true, read: [...read, ...certificates], write: [...write, home] },
    }
  })

const explain = (run: CommandRun, redact: (text: string) => string): SetupFailed | Unavailable => {
  const output = redact(run.output)
  const outage = outageIn(output)
  const missing = run.code === NOT_FOUND && /(npm|pnpm|yarn|python3|cargo|go): (?:command )?not found/.exec(output)?.[1]
  if (typeof missing === "string")
    return new Unavailable({
      service: missing,
      problem: `The project's setup needs ${missing}, which is not on PATH.`,
      fix: "Install it, or name other commands in verify.setup.",
    })
  if (outage === undefined) return new SetupFailed({ run: { ...run, output } })
  return new Unavailable({
    service: "registry",
    problem: `Setup could not reach its registry (\`${run.command}\`): ${oneLine(outage).slice(0, 300)}.`,
    fix: "Check the network, the proxy and the registry's login, and run the command again.",
  })
}

/** Runs setup's lines with the network, and stops at the first that fails. */
export const runSetup = (
  site: Site,
  lines: ReadonlyArray<string>,
  access: Access,
): Effect.Effect<void, SetupFailed | Unavailable, Project | Sandbox> =>
  Effect.gen(function* () {
    if (lines.length === 0) return
    const { redact } = yield* Project
    const connected = yield* online(site, access)
    for (const command of lines) {
      const run = yield* runLine(connected, { command })
      if (!succeeded(run)) yield* explain(run, redact)
    }
  }).pipe(Effect.scoped)

/** The parts of a cache entry: the inputs with what was installed beside them, and what is kept outside a checkout. */
export const partsOf = (entry: string): { readonly tree: string; readonly kept: string } => ({
  tree: join(entry, "tree"),
  kept: join(entry, "kept"),
})

const stage = (checkout: string, recipe: Recipe, tree: string): void => {
  const at = (path: string): string => {
    mkdirSync(dirname(join(tree, path)), { recursive: true })
    return join(tree, path)
  }
  mkdirSync(tree)
  for (const path of recipe.inputs)
    if (sizeWithin(checkout, path) !== null) copyFileSync(join(checkout, path), at(path))
  for (const [path, text] of recipe.written) writeFileSync(at(path), text)
}

/** Fills a cache entry from the recipe's inputs alone: first the downloads, then whatever runs other people's code. */
export const install = (
  site: Site,
  recipe: Recipe,
  entry: string,
  access: Access,
): Effect.Effect<void, SetupFailed | Unavailable, Project | Sandbox> =>
  Effect.gen(function* () {
    const { tree, kept } = partsOf(entry)
    const { env } = yield* Project
    const { VIRTUAL_ENV: venv, ...homes } = homesIn(kept)
    yield* onDisk(() => {
      stage(site.cwd, recipe, tree)
      mkdirSync(kept)
      // cargo files its downloads under the mirror that they came from, so its settings stay with them.
      const cargo = recipe.inputs.some((path) => path.endsWith("Cargo.toml"))
        ? callersFile(env, CARGO_CONFIG)
        : undefined
      if (cargo !== undefined) writeWhole(join(homes.CARGO_HOME, "config.toml"), cargoRoutes(cargo))
    })
    const staged = (path: string | undefined): Site => ({
      plan: site.plan,
      cwd: tree,
      env: {
        CI: "true",
        GOFLAGS: "-modcacherw",
        ...site.env,
        ...homes,
        PATH: path,
        SCHOOL_SETUP: kept,
      },
      confinement: { network: true, read: [], write: [tree, kept] },
    })
    const path = site.env["PATH"]
    yield* runSetup(staged(path), recipe.fetch, access)
    yield* runSetup(staged(existsSync(venv) ? `${venv}/bin:${path}` : path), recipe.scripts, {
      ...access,
      trusted: null,
    })
  })
