import * as S from "effect/Schema"
import { AgentConfig, PRESETS } from "../config/schema.ts"
import { claude } from "./claude.ts"
import { codex } from "./codex.ts"
import { hermes } from "./hermes.ts"
import { pi } from "./pi.ts"
import type { Preset } from "./preset.ts"

export const PRESET_BY_NAME: Readonly<Record<(typeof PRESETS)[number], Preset>> = { claude, codex, pi, hermes }

/** Null for a custom command. With both `preset` and `command`, the command stands for that CLI. */
export const presetOf = (agent: AgentConfig): Preset | null => {
  const name = agent.preset ?? (agent.command === undefined ? PRESETS.find((known) => known === agent.name) : undefined)
  return name === undefined ? null : PRESET_BY_NAME[name]
}

/** The program and its first arguments. A preset adds `args(request)`; a custom command adds `agent.args`. */
export const commandOf = (agent: AgentConfig): ReadonlyArray<string> =>
  agent.command ?? [presetOf(agent)?.program ?? agent.name]

/** The configured agent of this name, else the name as a preset with its defaults. */
export const agentNamed = (name: string, configured: ReadonlyArray<AgentConfig>): AgentConfig =>
  configured.find((agent) => agent.name === name) ?? S.decodeSync(AgentConfig)({ name })
