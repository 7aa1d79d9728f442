import * as Predicate from "effect/Predicate"
import type { AgentConfig } from "../config/schema.ts"
import type { Capability } from "../envelope.ts"
import type { Usage } from "../evidence.ts"

export interface LaunchRequest {
  readonly agent: AgentConfig
  readonly access: "write" | "read"
  readonly capability?: Capability | undefined
  /** Whether our own sandbox is around it. A CLI's own sandbox cannot start inside another. */
  readonly confined: boolean
  /** Folders outside the working directory that it must reach. */
  readonly folders: ReadonlyArray<string>
  readonly prompt: string
  /** A file that holds the prompt. The caller also gives it on standard input. */
  readonly promptFile: string
  /** Where a CLI that prints no events may write its result. The caller reads it as the last event. */
  readonly resultFile: string
}

/** What a CLI has said so far. It stays small, however long the run. */
export interface Transcript {
  /** The last message. */
  readonly answer: string
  /** The CLI itself said that its turn ended well. */
  readonly finished: boolean
  /** The CLI's latest error, if nothing has gone well since. */
  readonly error: string | null
  readonly errorsInARow: number
  /** When the provider's limit resets, in milliseconds since 1970. */
  readonly resetsAt: number | null
  readonly usd: number | null
  readonly inputTokens: number
  readonly outputTokens: number
  readonly hermesSession: string | null
}

export const NO_TRANSCRIPT: Transcript = {
  answer: "",
  finished: false,
  error: null,
  errorsInARow: 0,
  resetsAt: null,
  usd: null,
  inputTokens: 0,
  outputTokens: 0,
  hermesSession: null,
}

export const usageOf = ({ usd, inputTokens, outputTokens }: Transcript, ms: number): Usage => ({
  ms,
  usd,
  input_tokens: inputTokens,
  output_tokens: outputTokens,
})

/** Where a CLI keeps its login and settings. Names are relative to that folder. */
export interface HomeLayout {
  /** The variable that moves the folder. */
  readonly variable: string
  /** Its usual place, under the user's home. */
  readonly folder: string
  /** JSON files whose tokens the CLI refreshes. */
  readonly logins: ReadonlyArray<string>
  /** Files and folders that it only needs to read. */
  readonly settings: ReadonlyArray<string>
}

/** All that we know about one agent CLI. */
export interface Preset {
  readonly program: string
  readonly install: string
  readonly signIn: string
  /** The names of our variables that it may see. */
  readonly variables: RegExp
  /** Variables that it gets unless the user has set them. */
  readonly defaults: Readonly<Record<string, string>>
  readonly home: (profile: string | null) => HomeLayout
  readonly args: (request: LaunchRequest) => ReadonlyArray<string>
  /** `events`: one JSON document on each line. `text`: the answer alone, with the result in `resultFile`. */
  readonly prints: "events" | "text"
  /** Lines that are worth neither parsing nor logging. */
  readonly noise?: RegExp
  /** It gives its cost only as it ends, and still does after SIGINT. So it gets that signal before any other. */
  readonly reportsOnSigint?: true
  readonly read: (transcript: Transcript, event: unknown) => Transcript
}

/** The keys of model providers, for the CLIs that work with many. */
export const PROVIDER_VARIABLES = String.raw`(?:ANTHROPIC|OPENAI|AZURE_OPENAI|OPENROUTER|NOUS|GEMINI|DEEPSEEK|GROQ|CEREBRAS|XAI|FIREWORKS|TOGETHER|AI_GATEWAY|ZAI|GLM|MISTRAL|MINIMAX|MOONSHOT|KIMI|OPENCODE)_(?:API_KEY|OAUTH_TOKEN|BASE_URL|RESOURCE_NAME|API_VERSION)|AWS_BEARER_TOKEN_BEDROCK|AWS_REGION`

export type Tool = "read" | "search" | "edit" | "shell" | "web"

/** A reader may only look. A capability that names no tool sets no limit. */
export const allows = ({ access, capability }: LaunchRequest, tool: Tool): boolean =>
  access === "read"
    ? tool === "read" || tool === "search"
    : capability === undefined || capability.allowed_tools.length === 0 || capability.allowed_tools.includes(tool)

/** The CLI's own names for the tools that the request allows. */
export const toolNames = (request: LaunchRequest, names: Readonly<Record<Tool, ReadonlyArray<string>>>): string =>
  [...new Set(Object.entries(names).flatMap(([tool, own]) => (allows(request, tool as Tool) ? own : [])))].join(",")

export const option = (flag: string, value: string | null | undefined): ReadonlyArray<string> =>
  value ? [flag, value] : []

// These CLIs change weekly, so a field that is missing or of another type reads as empty.
export const valueAt = (event: unknown, path: string): unknown =>
  path.split(".").reduce((value, key) => (Predicate.hasProperty(value, key) ? value[key] : undefined), event)

export const textAt = (event: unknown, path: string): string => {
  const value = valueAt(event, path)
  return typeof value === "string" ? value : ""
}

export const amountAt = (event: unknown, path: string): number | null => {
  const value = valueAt(event, path)
  return typeof value === "number" && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : null
}

export const sumAt = (event: unknown, ...paths: ReadonlyArray<string>): number =>
  paths.reduce((sum, path) => sum + (amountAt(event, path) ?? 0), 0)

/** The text of a message's content blocks. */
export const textBlocksAt = (event: unknown, path: string): string => {
  const blocks = valueAt(event, path)
  return Array.isArray(blocks) ? blocks.flatMap((block) => textAt(block, "text") || []).join("\n") : ""
}

export const withError = (transcript: Transcript, error: string): Transcript => ({
  ...transcript,
  finished: false,
  error: error || "It gave no reason.",
  errorsInARow: transcript.errorsInARow + 1,
})

export const withProgress = (transcript: Transcript, answer: string): Transcript => ({
  ...transcript,
  answer: answer || transcript.answer,
  error: null,
  errorsInARow: 0,
  resetsAt: null,
})
