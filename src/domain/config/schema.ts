import * as S from "effect/Schema"
import parseDuration from "parse-duration"

export const CONFIG_PATH = ".school/config.yaml"
export const MAX_CONFIG_BYTES = 64_000
export const ISSUES_PATH = ".school/issues"
export const PRESETS = ["claude", "codex", "pi", "hermes"] as const

const MINUTE = 60_000
const HOUR = 60 * MINUTE
// Beyond this a Node timer overflows and fires at once.
const LONGEST_MS = 24 * 24 * HOUR

const isDuration = (text: string): boolean => {
  const ms = parseDuration(text) ?? 0
  return (
    /^(?:\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?) ?)+$/i.test(text) &&
    ms > 0 &&
    ms <= LONGEST_MS
  )
}

/** Typed as `90s` or `1h 30m`, held as milliseconds. A bare number has no unit, and is refused. */
export const Millis = S.transform(
  S.String.pipe(
    S.filter(isDuration, {
      description: "a duration with its unit, such as 90s or 15m, of at most 24 days",
      jsonSchema: {},
    }),
  ),
  S.Number,
  { decode: (text) => parseDuration(text) ?? 0, encode: (ms) => `${ms}ms` },
)

const or = <A, I>(schema: S.Schema<A, I>, fallback: NoInfer<A>): S.optionalWith<S.Schema<A, I>, { default: () => A }> =>
  S.optionalWith(schema, { default: () => fallback })

/** A group of keys that may be left out as a whole. */
const section = <A, I>(schema: S.Schema<A, I>): ReturnType<typeof or<A, I>> =>
  or(schema, S.decodeUnknownSync(schema)({}))

const Words = S.Array(S.NonEmptyString)
const Variable = S.String.pipe(
  S.pattern(/^[A-Za-z_]\w*$/, { description: "the name of a variable, with no $ or value" }),
)
const Argv = S.NonEmptyArray(S.String)
const Positive = S.Int.pipe(S.positive())
const Dollars = S.Number.pipe(S.nonNegative())

export const AgentConfig = S.Struct({
  name: S.NonEmptyString,
  /** The CLI to run, where `name` is not itself a preset: two entries can then differ in their model alone. */
  preset: S.optional(S.Literal(...PRESETS)),
  model: S.optional(S.NonEmptyString),
  command: S.optional(Argv),
  /** More arguments for a preset's CLI. */
  args: or(S.Array(S.String), []),
  /** The Hermes profile. */
  profile: S.optional(S.NonEmptyString),
  env: or(S.Array(Variable), []),
  timeout: or(Millis, 30 * MINUTE),
})
export type AgentConfig = typeof AgentConfig.Type

/** One of `agent`, `command`, or `base_url` with `model`. With none, the first agent judges. */
export const JudgeConfig = S.Struct({
  agent: S.optional(S.NonEmptyString),
  command: S.optional(Argv),
  base_url: S.optional(S.NonEmptyString),
  model: S.optional(S.NonEmptyString),
  api_key_env: S.optional(Variable),
  env: or(S.Array(Variable), []),
  timeout: or(Millis, 10 * MINUTE),
})
export type JudgeConfig = typeof JudgeConfig.Type

/** A list of commands that is left out is detected; an empty one means none. */
export const VerifyConfig = S.Struct({
  setup: S.optional(Words),
  build: S.optional(Words),
  format: S.optional(Words),
  checks: S.optional(Words),
  commands: S.optional(Words),
  /** Globs of the JUnit or TAP files that `commands` write. */
  reports: or(Words, []),
  /** Globs that override a file's class. */
  classes: section(
    S.Struct({
      source: or(Words, []),
      test: or(Words, []),
      harness: or(Words, []),
      dependency: or(Words, []),
      docs: or(Words, []),
    }),
  ),
  services: or(S.Array(S.Struct({ start: S.NonEmptyString, ready: S.optional(S.NonEmptyString) })), []),
  env: or(S.Record({ key: S.String, value: S.String }), {}),
  network: or(S.Boolean, false),
  timeout: or(Millis, 10 * MINUTE),
  strict: or(S.Boolean, false),
})
export type VerifyConfig = typeof VerifyConfig.Type

/** `.school/config.yaml`, with its defaults. */
export const Config = S.Struct({
  tracker: or(S.Literal("local", "github", "beads"), "local"),
  remote: S.optional(S.NonEmptyString),
  base_branch: S.optional(S.NonEmptyString),
  concurrency: or(Positive.pipe(S.lessThanOrEqualTo(64)), 2),
  agents: or(S.Array(AgentConfig), []),
  judges: section(S.Struct({ cto: section(JudgeConfig), coo: section(JudgeConfig) })),
  verify: section(VerifyConfig),
  repairs: or(S.Int.pipe(S.between(0, 20)), 2),
  sandbox: or(S.Literal("required", "off"), "required"),
  sandbox_paths: section(S.Struct({ read: or(Words, []), write: or(Words, []) })),
  budget: section(
    S.Struct({
      issue_usd: or(Dollars, 5),
      day_usd: or(Dollars, 50),
      issue_time: or(Millis, 3 * HOUR),
      day_time: or(Millis, 16 * HOUR),
    }),
  ),
  /** How long a claim outlives a runner on another machine that has gone silent. */
  lease: or(Millis, 5 * MINUTE),
  crew: section(
    S.Struct({
      enabled: or(S.Boolean, false),
      max_per_cycle: or(S.Int.pipe(S.nonNegative()), 1),
      timeout: or(Millis, 15 * MINUTE),
      grace: or(Millis, MINUTE),
      start_timeout: or(Millis, 2 * MINUTE),
    }),
  ),
  entire: section(
    S.Struct({
      enabled: or(S.Boolean, true),
      profile: or(S.NonEmptyString, "general"),
      timeout: or(Millis, 10 * MINUTE),
    }),
  ),
  github: section(
    S.Struct({
      label: or(S.NonEmptyString, "ready-for-agent"),
      max_open_prs: or(Positive, 5),
      pages: or(S.Boolean, false),
    }),
  ),
  mail: S.optional(S.Struct({ inbox: S.NonEmptyString, to: Words, allowed_senders: S.optional(Words) })),
  context: section(S.Struct({ tokens: or(S.Int.pipe(S.nonNegative()), 6000), timeout: or(Millis, 10_000) })),
  wayfinder_id: S.optional(S.NonEmptyString),
  knowledge_anchor: S.optional(S.NonEmptyString),
})
export type Config = typeof Config.Type

export const DEFAULT_CONFIG: Config = S.decodeUnknownSync(Config)({})
