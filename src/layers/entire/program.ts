import { delimiter, join } from "node:path"
import * as Effect from "effect/Effect"
import { agentNamed, PRESET_BY_NAME, presetOf } from "../../domain/agents/presets.ts"
import type { Preset } from "../../domain/agents/preset.ts"
import type { AgentConfig } from "../../domain/config/schema.ts"
import { Unavailable } from "../../services/errors.ts"
import { type Env, Project } from "../../services/project.ts"
import { findProgram, homeOf } from "../agents/program.ts"

/** Entire's names for the agent CLIs through which it can review. */
const REVIEWERS = [
  ["claude", "claude-code"],
  ["codex", "codex"],
  ["pi", "pi"],
] as const

export const NOT_INSTALLED = {
  problem: "Entire is not installed, so changes get no review from it.",
  fix: "Install it from https://entire.io, or set `entire: { enabled: false }` in .school/config.yaml.",
}

/** Its installer uses ~/.local/bin, which the PATH of a service or of a worktree's shell often lacks. */
export const findEntire = (env: Env): string | undefined =>
  findProgram("entire", [env["PATH"], join(homeOf(env), ".local", "bin")].join(delimiter))

export const entireProgram: Effect.Effect<string, Unavailable, Project> = Effect.flatMap(Project, ({ env }) =>
  Effect.mapError(Effect.fromNullable(findEntire(env)), () => new Unavailable({ service: "entire", ...NOT_INSTALLED })),
)

export interface Reviewer {
  readonly name: string
  readonly agent: AgentConfig
  readonly preset: Preset
}

/** A configured agent that Entire can use, else any such CLI on PATH. */
export const findReviewer: Effect.Effect<Reviewer, Unavailable, Project> = Effect.flatMap(
  Project,
  ({ config, env }) => {
    const installed = REVIEWERS.filter(([program]) => findProgram(program, env["PATH"]) !== undefined)
    const [reviewer] = [...config.agents, ...installed.map(([program]) => agentNamed(program, []))].flatMap((agent) =>
      installed
        .map(([program, name]) => ({ name, agent, preset: PRESET_BY_NAME[program] }))
        .filter(({ preset }) => preset === presetOf(agent)),
    )
    return reviewer === undefined
      ? new Unavailable({
          service: "entire",
          problem: "Entire reviews through claude, codex or pi, and none is on PATH.",
          fix: "Install one, or set `entire: { enabled: false }` in .school/config.yaml.",
        })
      : Effect.succeed(reviewer)
  },
)
