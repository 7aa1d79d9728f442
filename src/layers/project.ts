import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { applyOverrides } from "../domain/config/overrides.ts"
import { type Config, CONFIG_PATH, DEFAULT_CONFIG } from "../domain/config/schema.ts"
import { redactor, secretValues } from "../domain/redaction.ts"
import { oneLine } from "../domain/text.ts"
import { BadInput, type Unavailable } from "../services/errors.ts"
import { Process } from "../services/process.ts"
import { type Env, Project } from "../services/project.ts"
import { onDisk, readIfPresent } from "./files.ts"
import { gitEnv } from "./git.ts"

export interface ProjectOptions {
  /** Anywhere inside the repository. Default: the current folder. */
  readonly cwd?: string | undefined
  /** Default: this process's. */
  readonly env?: Env | undefined
  /** Used instead of `.school/config.yaml`. */
  readonly config?: Config | undefined
}

/** `name` says where the bytes came from. Null bytes give the defaults, without loading the YAML parser. */
export const configFrom = (bytes: Uint8Array | null, name: string): Effect.Effect<Config, BadInput> =>
  bytes === null
    ? Effect.succeed(DEFAULT_CONFIG)
    : Effect.flatMap(
        Effect.promise(() => import("../domain/config/parse.ts")),
        ({ parseConfig }) =>
          Either.mapLeft(
            parseConfig(bytes),
            (problem) =>
              new BadInput({ problem: `${name}: ${problem}.`, fix: "Correct it and run the command again." }),
          ),
      )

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
      const written =
        options.config ?? (yield* configFrom(yield* onDisk(() => readIfPresent(join(root, CONFIG_PATH))), CONFIG_PATH))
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
          homes: env["HOME"] === undefined ? [] : [env["HOME"]],
        }),
      }
    }),
  )
