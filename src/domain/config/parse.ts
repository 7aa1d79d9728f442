import * as Either from "effect/Either"
import { decodeTyped } from "../text.ts"
import { readTyped } from "../typed-yaml.ts"
import { Config, type JudgeConfig, PRESETS } from "./schema.ts"

export const MAX_CONFIG_BYTES = 256_000

const isPreset = (name: string): boolean => PRESETS.some((preset) => preset === name)

const judgeProblems = (key: string, judge: JudgeConfig, agents: ReadonlyArray<string>): ReadonlyArray<string> => [
  ...([judge.agent, judge.command, judge.base_url].filter((kind) => kind !== undefined).length > 1
    ? [`${key} may have only one of agent, command and base_url`]
    : []),
  ...(judge.base_url !== undefined && judge.model === undefined ? [`${key} has a base_url but no model`] : []),
  ...(judge.base_url !== undefined && !/^https?:\/\//i.test(judge.base_url)
    ? [`${key}.base_url must start with http:// or https://`]
    : []),
  ...(judge.agent !== undefined && !agents.includes(judge.agent) && !isPreset(judge.agent)
    ? [`${key}.agent is "${judge.agent}", which is neither in agents nor a preset`]
    : []),
]

const problemsOf = ({ agents, judges }: Config): ReadonlyArray<string> => {
  const names = agents.map(({ name }) => name)
  return [
    ...names
      .filter((name, index) => names.indexOf(name) < index)
      .map((name) => `two agents are named "${name}"; give each its own name, and set preset`),
    ...agents
      .filter(({ name, preset, command }) => command === undefined && preset === undefined && !isPreset(name))
      .map(({ name }) => `the agent "${name}" needs a command, since it is not a preset (${PRESETS.join(", ")})`),
    ...judgeProblems("judges.cto", judges.cto, names),
    ...judgeProblems("judges.coo", judges.coo, names),
  ]
}

/** The config, or what is wrong with it. */
export const parseConfig = (bytes: Uint8Array): Either.Either<Config, string> =>
  bytes.length > MAX_CONFIG_BYTES
    ? Either.left(`it is over ${MAX_CONFIG_BYTES / 1000} kB`)
    : decodeTyped(bytes).pipe(
        Either.flatMap((text) =>
          readTyped(text, Config, { unknownKeys: "refuse", commaLists: /(?:^agents|env|mail\.\w+)\.$/ }),
        ),
        Either.filterOrLeft(
          (config) => problemsOf(config).length === 0,
          (config) => problemsOf(config).join("; "),
        ),
      )
