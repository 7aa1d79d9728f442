import * as Either from "effect/Either"
import { parse as shellWords } from "shell-quote"
import { decodeTyped } from "../text.ts"
import { listed, readTyped } from "../typed-yaml.ts"
import { Config, type JudgeConfig, PRESETS } from "./schema.ts"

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

/** In a shell line or a path, a comma is only a comma. */
const itemsOf = (text: string, path: string): ReadonlyArray<unknown> => {
  if (path.endsWith(".args."))
    return shellWords(text, (name) => `$${name}`).map((word) =>
      typeof word === "object" && "pattern" in word ? word.pattern : word,
    )
  if (path.endsWith(".env.")) return text.split(/[\s,;]/)
  return /^(?:agents|mail\.\w+)\.$/.test(path) ? text.split(/[,;]/) : [text]
}

/** The config, or what is wrong with it. */
export const parseConfig = (bytes: Uint8Array): Either.Either<Config, string> =>
  decodeTyped(bytes).pipe(
    Either.flatMap((text) => readTyped(text, Config, { unknownKeys: "refuse", itemsOf })),
    Either.flatMap((config) => {
      const problems = problemsOf(config)
      return problems.length === 0 ? Either.right(config) : Either.left(listed(problems))
    }),
  )
