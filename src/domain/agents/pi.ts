import {
  option,
  type Preset,
  PROVIDER_VARIABLES,
  sumAt,
  textAt,
  textBlocksAt,
  toolNames,
  valueAt,
  withError,
  withProgress,
} from "./preset.ts"

const TOOLS = { read: ["read", "ls"], search: ["grep", "find"], edit: ["edit", "write"], shell: ["bash"], web: [] }

export const pi: Preset = {
  program: "pi",
  install: "npm install -g @earendil-works/pi-coding-agent",
  signIn: "run `pi` and type /login, or set your provider's API key",
  variables: new RegExp(`^(?:${PROVIDER_VARIABLES}|PI_(?:OFFLINE|TELEMETRY|PACKAGE_DIR))$`),
  defaults: { PI_OFFLINE: "1" },
  home: () => ({
    variable: "PI_CODING_AGENT_DIR",
    folder: ".pi/agent",
    logins: ["auth.json"],
    settings: [
      "settings.json",
      "models.json",
      "AGENTS.md",
      "SYSTEM.md",
      "APPEND_SYSTEM.md",
      "bin",
      "extensions",
      "git",
      "npm",
      "skills",
    ],
  }),
  args: (request) =>
    [
      ["--print", "--mode", "json", "--no-session", "--tools", toolNames(request, TOOLS)],
      option("--model", request.agent.model),
      request.agent.args,
    ].flat(),
  prints: "events",
  // Each of these repeats all that came before it.
  noise: /^\{"type":"(?:message_update|message_start|tool_execution_update|turn_end|agent_end)"/,
  read: (transcript, event) => {
    const message = valueAt(event, "message")
    if (textAt(event, "type") !== "message_end" || textAt(message, "role") !== "assistant") return transcript
    const counted = {
      ...transcript,
      // A model that has no price list costs 0, which is not a price.
      usd: (transcript.usd ?? 0) + sumAt(message, "usage.cost.total") || null,
      inputTokens: transcript.inputTokens + sumAt(message, "usage.input", "usage.cacheRead", "usage.cacheWrite"),
      outputTokens: transcript.outputTokens + sumAt(message, "usage.output"),
    }
    const stop = textAt(message, "stopReason")
    // It exits 0 whatever became of the request.
    return stop === "stop" || stop === "toolUse"
      ? { ...withProgress(counted, textBlocksAt(message, "content")), finished: stop === "stop" }
      : withError(counted, textAt(message, "errorMessage") || `The model stopped early (${stop}).`)
  },
}
