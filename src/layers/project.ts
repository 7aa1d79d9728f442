import { existsSync, readFileSync, realpathSync, statSync } from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { applyOverrides } from "../domain/config/overrides.ts"
import { type Config, CONFIG_PATH, DEFAULT_CONFIG, MAX_CONFIG_BYTES } from "../domain/config/schema.ts"
import { privateHosts, redactor, secretValues } from "../domain/redaction.ts"
import { oneLine } from "../domain/text.ts"
import { BadInput, type Unavailable } from "../services/errors.ts"
import { Process } from "../services/process.ts"
import { type Env, Project } from "../services/project.ts"
import { ifPresent, onDisk } from "./files.ts"
import { gitEnv } from "./git.ts"

export interface ProjectOptions {
  /** Anywhere inside the repository. Default: the current folder. */
  readonly cwd?: string | undefined
  /** Default: this process's. */
  readonly env?: Env | undefined
  /** Used instead of `.school/config.yaml`. */
  readonly config?: Config | undefined
}

const badConfig = (name: string, problem: string): BadInput =>
  new BadInput({ problem: `${name}: ${problem}.`, fix: "Correct it and run the command again." })

const TOO_LARGE = `it is over ${MAX_CONFIG_BYTES / 1000} kB`

/** `name` says where the bytes came from. Null bytes give the defaults, without loading the YAML parser. */
export const configFrom = (bytes: Uint8Array | null, name: string): Effect.Effect<Config, BadInput> => {
  if (bytes === null) return Effect.succeed(DEFAULT_CONFIG)
  if (bytes.length > MAX_CONFIG_BYTES) return badConfig(name, TOO_LARGE)
  return Effect.flatMap(
    Effect.promise(() => import("../domain/config/parse.ts")),
    ({ parseConfig }) => Either.mapLeft(parseConfig(bytes), (problem) => badConfig(name, problem)),
  )
}

/** Null if there is no such file. One that is too large is refused unread. */
export const readConfig = (path: string, name: string): Effect.Effect<Config | null, BadInput | Unavailable> =>
  Effect.gen(function* () {
    const file = yield* onDisk(() => ifPresent(() => statSync(path)))
    if (file === null) return null
    if (!file.isFile() && !file.isFIFO()) return yield* badConfig(name, "it is not a file")
    if (file.size > MAX_CONFIG_BYTES) return yield* badConfig(name, TOO_LARGE)
    return yield* configFrom(yield* onDisk(() => readFileSync(path)), name)
  })

const MISNAMED = [".school/config.yml", `${CONFIG_PATH}.txt`]

/** Under another name the file would be passed over, and the default agent and budget used in its place. */
const configIn = (root: string): Effect.Effect<Config, BadInput | Unavailable> =>
  Effect.flatMap(readConfig(join(root, CONFIG_PATH), CONFIG_PATH), (config) => {
    const misnamed = config === null ? MISNAMED.find((name) => existsSync(join(root, name))) : undefined
    return misnamed === undefined
      ? Effect.succeed(config ?? DEFAULT_CONFIG)
      : new BadInput({ problem: `${misnamed} is not read under that name.`, fix: `Rename it to ${CONFIG_PATH}.` })
  })

const realPath = Option.liftThrowable(realpathSync.native)

/** A tool's message has a folder as we named it, or with its links resolved. */
const spellingsOf = (folder: string | undefined): ReadonlyArray<string> =>
  folder ? [folder, ...Option.toArray(realPath(folder)).map(String)] : []

export const ProjectLive = (options: ProjectOptions = {}): Layer.Layer<Project, BadInput | Unavailable, Process> =>
  Layer.effect(
    Project,
    Effect.gen(function* () {
      const { cwd = process.cwd(), env = { ...process.env } } = options
      const argv = ["git", "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"]
      const found = yield* (yield* Process).run({ argv, cwd, env: gitEnv(env) })
      const [root, gitDir] = found.stdout.toString().split("\n")
      if (found.code !== 0 || !root || !gitDir) {
        return yield* new BadInput({
          problem: `This folder is not in a git checkout (${oneLine(found.stderr.toString())}).`,
          fix: "Go to your repository, or run `git init`.",
        })
      }
      const written = options.config ?? (yield* configIn(root))
      const { config, warnings } = applyOverrides(written, env)
      yield* Effect.forEach(warnings, (warning) => Effect.logWarning(warning))
      const judges = Object.values(config.judges)
      const passedOn = [
        ...[...config.agents, ...judges].flatMap((tool) => tool.env),
        ...judges.flatMap((judge) => judge.api_key_env ?? []),
      ]
      return {
        root,
        gitDir,
        storeDir: join(gitDir, "school"),
        config,
        remote: config.remote ?? (config.tracker === "github" ? "origin" : null),
        env,
        redact: redactor({
          values: secretValues(env, passedOn),
          homes: spellingsOf(env["HOME"]),
          places: {
            repo: [root],
            git: gitDir.startsWith(`${root}/`) ? [] : [gitDir],
            cache: spellingsOf(env["XDG_CACHE_HOME"]),
            tmp: spellingsOf(env["TMPDIR"]),
          },
          hosts: privateHosts(env, hostname()),
        }),
      }
    }),
  )
