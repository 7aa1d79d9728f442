import { copyFileSync, existsSync, mkdirSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type Detected, firstConfig, SCHEMA_FILE } from "../domain/config/first-config.ts"
import { CONFIG_PATH, ISSUES_PATH, PRESETS } from "../domain/config/schema.ts"
import { decodeTyped } from "../domain/text.ts"
import { withValue } from "../domain/typed-yaml.ts"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { Project } from "../services/project.ts"
import { Repository } from "../services/repository.ts"
import { Toolchain } from "../services/toolchain.ts"
import { findProgram } from "./agents/program.ts"
import { onDisk, packageFile, readIfPresent, writeWhole } from "./files.ts"

export interface Wishes {
  readonly github?: boolean | undefined
  readonly pages?: boolean | undefined
}

export interface Initialised extends Detected {
  /** Whether the user's own config was already there. */
  readonly kept: boolean
}

const NOTHING: Detected["verify"] = { setup: [], build: [], format: [], checks: [], commands: [] }

/** Sets only what a flag asks for, and keeps the user's comments and layout. */
const withWishes = (text: string, { github, pages }: Wishes): string => {
  const tracked = github ? withValue(text, ["tracker"], "github") : text
  return pages ? withValue(tracked, ["github", "pages"], "true") : tracked
}

/** Detects the tracker, agents and commands, and writes the config unless the user has one. */
export const initialise = (
  wishes: Wishes,
): Effect.Effect<Initialised, BadInput | Unavailable, Project | Repository | Toolchain> =>
  Effect.gen(function* () {
    const { root, env, config } = yield* Project
    const path = join(root, CONFIG_PATH)
    const existing = yield* onDisk(() => readIfPresent(path))
    const installed = (program: string): boolean => findProgram(program, env["PATH"]) !== undefined
    const { commit } = yield* (yield* Repository).tip
    const { setup, build, format, checks, commands } = yield* (yield* Toolchain)
      .plan(commit, config.verify)
      .pipe(Effect.catchTag("ShellUnavailable", ({ reason }) => Effect.as(Effect.logWarning(reason), NOTHING)))
    const usesBeads = existing === null && existsSync(join(root, ".beads")) && installed("bd")
    const detected: Detected = {
      tracker: wishes.github ? "github" : usesBeads ? "beads" : config.tracker,
      agents: config.agents.length > 0 ? config.agents.map(({ name }) => name) : PRESETS.filter(installed),
      verify: { setup, build, format, checks, commands },
    }
    const before = existing === null ? null : Either.getOrNull(decodeTyped(existing))
    const after = withWishes(before ?? firstConfig(detected), {
      github: wishes.github && config.tracker !== "github",
      pages: wishes.pages && !config.github.pages,
    })
    yield* onDisk(() => {
      if (after !== before) writeWhole(path, after)
      if (after.includes(SCHEMA_FILE))
        copyFileSync(packageFile("assets", SCHEMA_FILE), join(dirname(path), SCHEMA_FILE))
      if (detected.tracker === "local") mkdirSync(join(root, ISSUES_PATH), { recursive: true })
    })
    return { ...detected, kept: existing !== null }
  })
