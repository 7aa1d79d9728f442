import { mkdirSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { Unavailable } from "../../services/errors.ts"
import type { Git } from "../../services/git.ts"
import { type Env, Project } from "../../services/project.ts"
import { onDisk, readIfPresent, writeWhole } from "../files.ts"
import { type Identity, identityOf, readSettings, type Settings } from "../git-settings.ts"

/** Our own git directory. It shares the user's objects and remotes, but none of what makes their checkout special. */
export interface PrivateGit {
  readonly settings: Settings
  readonly identity: Identity
  /** Every folder that holds the user's objects. */
  readonly objects: ReadonlyArray<string>
  /** The start of the config of any git directory that uses those objects. */
  readonly format: string
  /** Aims git at a checkout, with an index of ours. */
  readonly on: (tree: string, index: string, overrides?: ReadonlyArray<Setting>) => Aim
}

export interface Aim {
  readonly cwd: string
  readonly env: Env
}

export type Setting = readonly [key: string, value: string]

const PLAIN: ReadonlyArray<Setting> = Object.entries({
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "false",
  "core.autocrlf": "false",
  "core.eol": "lf",
  "core.safecrlf": "false",
  "core.fileMode": "true",
  "core.symlinks": "true",
  "core.ignoreStat": "false",
  "core.checkStat": "default",
  "core.trustctime": "true",
  "core.sparseCheckout": "false",
  "core.splitIndex": "false",
  "core.untrackedCache": "false",
  "core.attributesFile": "/dev/null",
  "core.excludesFile": "/dev/null",
  "index.sparse": "false",
  "submodule.recurse": "false",
  "i18n.commitEncoding": "UTF-8",
})

/** For files that the user's own git wrote: the settings that it wrote them with. */
export const usersCheckoutSettings = ({ settings }: PrivateGit): ReadonlyArray<Setting> =>
  ["core.autocrlf", "core.eol", "core.filemode", "core.symlinks"].flatMap((key): ReadonlyArray<Setting> => {
    const value = settings.get(key)
    return value === undefined ? [] : [[key, value]]
  })

export const configValue = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replace(/\n/g, "\\n")}"`

export const FILTER = /^filter\.(.+)\.(?:clean|smudge|process)$/

/**
 * git starts a filter in the checkout, where `./clean.sh` would be the agent's. They start in the user's repository
 * instead. LFS measures the file of that name in its folder, so it starts where there is none.
 */
const rehomedFilters = (settings: Settings): ReadonlyArray<Setting> =>
  [...settings]
    .filter(([key, command]) => FILTER.test(key) && command !== "")
    .map(([key, command]) => [
      key,
      "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY; " +
        `cd "$${key.startsWith("filter.lfs.") ? "SCHOOL_GIT_DIR" : "SCHOOL_ROOT"}" || exit; ${command}`,
    ])

const withAlternates = (objects: string, seen: ReadonlyArray<string> = []): ReadonlyArray<string> => {
  if (seen.includes(objects)) return []
  const named = (readIfPresent(join(objects, "info", "alternates"))?.toString() ?? "").match(/^[^#\n].*/gm) ?? []
  return [objects, ...named.flatMap((other) => withAlternates(resolve(objects, other), [...seen, objects]))]
}

/** Only if it differs: other processes are reading it. */
const keep = (path: string, text: string): void => {
  if (readIfPresent(path)?.toString() !== text) writeWhole(path, text)
}

export const makePrivateGit: Effect.Effect<PrivateGit, Unavailable, Git | Project> = Effect.gen(function* () {
  const { root, gitDir, storeDir, env } = yield* Project
  const settings = yield* readSettings
  const folder = join(storeDir, "git")
  const hash = settings.get("extensions.objectformat")
  const format = hash === undefined ? "" : `[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${hash}\n`
  const objects = yield* onDisk(() => {
    mkdirSync(join(folder, "refs"), { recursive: true })
    keep(join(folder, "HEAD"), "ref: refs/heads/none\n")
    // A partial clone needs its remote, to fetch what a checkout lacks.
    keep(join(folder, "config"), `${format}[include]\npath = ${configValue(join(gitDir, "config"))}\n`)
    return withAlternates(join(gitDir, "objects"))
  })
  const given = Number(env["GIT_CONFIG_COUNT"] ?? 0)
  const always = [...PLAIN, ...rehomedFilters(settings)]
  const on: PrivateGit["on"] = (tree, index, overrides = []) => ({
    cwd: tree,
    env: {
      GIT_DIR: folder,
      GIT_OBJECT_DIRECTORY: join(gitDir, "objects"),
      GIT_WORK_TREE: tree,
      GIT_INDEX_FILE: index,
      GIT_ATTR_NOSYSTEM: "1",
      // Settings from an outer `git -c` would win over ours.
      GIT_CONFIG_PARAMETERS: undefined,
      SCHOOL_ROOT: root,
      SCHOOL_GIT_DIR: gitDir,
      // git runs in the checkout, where a relative entry would find the agent's programs.
      PATH: env["PATH"]
        ?.split(":")
        .filter((entry) => entry.startsWith("/"))
        .join(":"),
      GIT_CONFIG_COUNT: String(given + always.length + overrides.length),
      ...Object.fromEntries(
        [...always, ...overrides].flatMap(([key, value], at) => [
          [`GIT_CONFIG_KEY_${given + at}`, key],
          [`GIT_CONFIG_VALUE_${given + at}`, value],
        ]),
      ),
    },
  })
  return { settings, identity: identityOf(settings, env), objects, format, on }
})
