import { existsSync, mkdirSync, readFileSync, realpathSync, statSync, symlinkSync, writeFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import { claude } from "../../domain/agents/claude.ts"
import type { Preset } from "../../domain/agents/preset.ts"
import type { AgentConfig } from "../../domain/config/schema.ts"
import type { Capability } from "../../domain/envelope.ts"
import { redactor } from "../../domain/redaction.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Process } from "../../services/process.ts"
import { type Env, Project } from "../../services/project.ts"
import { entriesIn, ifPresent, onDisk } from "../files.ts"
import { claudeAccount, claudeKeychain } from "./claude-login.ts"
import { maySee, ownSecrets } from "./environment.ts"
import { fileVault, lendLogin, type LentLogin } from "./login.ts"
import { usersFolder } from "./program.ts"
import { noteLent, withoutLogins } from "./secrets.ts"

const SYNC_EVERY = "500 millis"
const GITHUB_TOKENS = /\b(?:gh[pousr]_|github_pat_)\w{20,}/g

/** A private stand-in for a CLI's own folder. Nothing written there reaches the user's, except refreshed tokens. */
export interface Home {
  readonly env: Env
  readonly read: ReadonlyArray<string>
  readonly logins: ReadonlyArray<LentLogin>
  /** For whatever the CLI wrote: also removes the tokens that it was lent. */
  readonly redact: (text: string) => string
}

export const noHome = ({ redact }: Project["Type"]): Home => ({ env: {}, read: [], logins: [], redact })

/** Hermes refuses a profile or a skill that it does not have. The brief carries the text of ours. */
export const heldByCli = (capability: Capability, agent: AgentConfig, preset: Preset, env: Env): Capability => {
  const root = usersFolder(preset.home(null), env)
  const wanted = agent.profile ?? capability.profile
  const profile = wanted !== null && existsSync(join(root, "profiles", wanted)) ? wanted : null
  const skills = join(profile === null ? root : join(root, "profiles", profile), "skills")
  const isHeld = (skill: string): boolean =>
    ["", ...entriesIn(skills)].some((group) => existsSync(join(skills, group, skill, "SKILL.md")))
  return { ...capability, profile, skills: capability.skills.filter(isHeld) }
}

/** Fills `folder`, and keeps its logins in step with the user's until the scope closes. */
export const furnishHome = (
  agent: AgentConfig,
  preset: Preset,
  profile: string | null,
  folder: string,
): Effect.Effect<Home, Unavailable, Process | Project | Scope.Scope> =>
  Effect.gen(function* () {
    const project = yield* Project
    const { env, config } = project
    const layout = preset.home(profile)
    // Without a sandbox the user's own folder is within its reach anyway.
    if (config.sandbox === "off")
      return { ...noHome(project), env: { [layout.variable]: env[layout.variable] }, redact: withoutLogins(project) }
    const source = usersFolder(layout, env)
    // Settings often hold other services' keys, for MCP servers and chat gateways.
    const cleaned = (name: string, text: string): string =>
      ownSecrets(env, config)
        .reduce((rest, secret) => rest.replaceAll(secret, ""), text.replace(GITHUB_TOKENS, ""))
        .split("\n")
        .filter((line) => basename(name) !== ".env" || maySee(agent, preset, /(\w+)\s*=/.exec(line)?.[1] ?? ""))
        .join("\n")
    const seen = (text: string): string => {
      noteLent(env, text)
      return text
    }
    const place = (name: string): ReadonlyArray<string> => {
      const [from, to] = [join(source, name), join(folder, name)]
      const stats = ifPresent(() => statSync(from))
      if (stats === null) return []
      mkdirSync(dirname(to), { recursive: true })
      if (stats.isDirectory()) symlinkSync(realpathSync(from), to)
      else writeFileSync(to, seen(cleaned(name, readFileSync(from, "utf8"))))
      return stats.isDirectory() ? [realpathSync(from)] : []
    }
    const read = yield* onDisk(() => {
      mkdirSync(folder)
      if (preset === claude) writeFileSync(join(folder, ".claude.json"), claudeAccount(env))
      return layout.settings.flatMap(place)
    })
    const keychain = preset === claude ? yield* claudeKeychain(env) : null
    const lent = yield* Effect.forEach(layout.logins, (name) =>
      lendLogin(keychain ?? fileVault(join(source, name)), folder, name, seen),
    )
    const logins = lent.filter((login) => login !== null)
    const sync = Effect.forEach(logins, (login) => login.sync)
    yield* Effect.addFinalizer(() =>
      Effect.catchAll(sync, ({ problem }) =>
        Effect.logWarning(`The refreshed login of ${agent.name} could not be saved. ${problem}`),
      ),
    )
    yield* Effect.forkScoped(Effect.schedule(Effect.ignore(sync), Schedule.spaced(SYNC_EVERY)))
    const redact = (text: string): string =>
      project.redact(redactor({ values: logins.flatMap(({ secrets }) => [...secrets]) })(text))
    return { env: { [layout.variable]: folder }, read, logins, redact }
  })
