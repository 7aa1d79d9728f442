import type { Preset } from "../../domain/agents/preset.ts"
import type { AgentConfig, Config } from "../../domain/config/schema.ts"
import type { Env } from "../../services/project.ts"

const EVERY_AGENT = ["TZ", "USER", "LOGNAME"]
const TRACKER_TOKENS = ["GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]

/** The credentials with which we act for the user. No agent sees them, under whatever name. */
export const ownSecrets = (env: Env, config: Config): ReadonlyArray<string> =>
  [...(config.tracker === "github" ? TRACKER_TOKENS : []), "AGENTMAIL_API_KEY"].flatMap((name) => env[name] || [])

export const maySee = (agent: AgentConfig, preset: Preset | null, name: string): boolean =>
  EVERY_AGENT.includes(name) || agent.env.includes(name) || preset?.variables.test(name) === true

/** The part of our environment that an agent sees, beyond what the sandbox gives any command. */
export const agentEnv = (agent: AgentConfig, preset: Preset | null, env: Env, config: Config): Env => {
  const withheld = ownSecrets(env, config)
  const allowed = Object.entries(env).filter(
    ([name, value = ""]) => maySee(agent, preset, name) && !withheld.includes(value),
  )
  return { ...preset?.defaults, ...Object.fromEntries(allowed) }
}
