import {
  amountAt,
  option,
  type Preset,
  sumAt,
  textAt,
  textBlocksAt,
  toolNames,
  type Transcript,
  valueAt,
  withError,
  withProgress,
} from "./preset.ts"

const TOOLS = {
  read: ["Read"],
  search: ["Grep", "Glob"],
  edit: ["Edit", "Write", "NotebookEdit"],
  shell: ["Bash"],
  web: ["WebFetch", "WebSearch"],
}

const withStatus = (status: number | null, text: string): string => (status === null ? text : `HTTP ${status}: ${text}`)

const readResult = (transcript: Transcript, event: unknown): Transcript => {
  const counted = {
    ...transcript,
    usd: amountAt(event, "total_cost_usd") ?? transcript.usd,
    inputTokens: sumAt(
      event,
      "usage.input_tokens",
      "usage.cache_creation_input_tokens",
      "usage.cache_read_input_tokens",
    ),
    outputTokens: sumAt(event, "usage.output_tokens"),
  }
  const subtype = textAt(event, "subtype")
  const said = textAt(event, "result")
  // A refused login has the subtype `success`.
  return valueAt(event, "is_error") === true || subtype.startsWith("error")
    ? withError(counted, withStatus(amountAt(event, "api_error_status"), said || textAt(event, "errors.0") || subtype))
    : { ...withProgress(counted, said), finished: true }
}

export const claude: Preset = {
  program: "claude",
  install: "npm install -g @anthropic-ai/claude-code",
  signIn: "run `claude auth login`, or set ANTHROPIC_API_KEY",
  variables:
    /^(?:ANTHROPIC_(?!ADMIN)\w+|CLAUDE_CODE_(?:OAUTH_TOKEN|(?:USE|SKIP|DISABLE|MAX)_\w+)|AWS_BEARER_TOKEN_BEDROCK|AWS_REGION|CLOUD_ML_REGION|DISABLE_TELEMETRY)$/,
  defaults: { CLAUDE_CODE_MAX_RETRIES: "4", DISABLE_AUTOUPDATER: "1" },
  home: () => ({
    variable: "CLAUDE_CONFIG_DIR",
    folder: ".claude",
    logins: [".credentials.json"],
    settings: ["settings.json", "CLAUDE.md", "rules"],
  }),
  args: (request) =>
    [
      "--print",
      ["--output-format", "stream-json", "--verbose", "--no-session-persistence", "--strict-mcp-config"],
      ["--tools", toolNames(request, TOOLS), "--allowedTools", toolNames(request, TOOLS)],
      request.folders.flatMap((folder) => ["--add-dir", folder]),
      ["--permission-mode", request.access === "read" ? "dontAsk" : "acceptEdits"],
      option("--model", request.agent.model),
      request.agent.args,
    ].flat(),
  prints: "events",
  reportsOnSigint: true,
  read: (transcript, event) => {
    switch (textAt(event, "type")) {
      case "result":
        return readResult(transcript, event)
      case "assistant":
        return textAt(event, "error") === ""
          ? withProgress(transcript, textBlocksAt(event, "message.content"))
          : withError(transcript, textBlocksAt(event, "message.content"))
      case "system":
        return textAt(event, "subtype") === "api_retry"
          ? withError(transcript, withStatus(amountAt(event, "error_status") ?? 503, textAt(event, "error")))
          : transcript
      case "rate_limit_event":
        return textAt(event, "rate_limit_info.status") === "rejected"
          ? { ...transcript, resetsAt: sumAt(event, "rate_limit_info.resetsAt") * 1000 || null }
          : transcript
      default:
        return transcript
    }
  },
}
