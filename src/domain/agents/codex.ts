import { allows, type LaunchRequest, option, type Preset, sumAt, textAt, withError, withProgress } from "./preset.ts"

const sandboxArgs = ({ confined, access, folders }: LaunchRequest): ReadonlyArray<string> => {
  if (confined) return ["--sandbox", "danger-full-access"]
  if (access === "read") return ["--sandbox", "read-only"]
  return [
    ["--sandbox", "workspace-write", "-c", "sandbox_workspace_write.network_access=true"],
    folders.flatMap((folder) => ["--add-dir", folder]),
  ].flat()
}

export const codex: Preset = {
  program: "codex",
  install: "npm install -g @openai/codex",
  signIn: "run `codex login`, or set CODEX_API_KEY",
  variables:
    /^(?:CODEX_(?:API_KEY|ACCESS_TOKEN|CA_CERTIFICATE)|(?:AZURE_)?OPENAI_(?:API_KEY|BASE_URL|ORGANIZATION|PROJECT))$/,
  defaults: {},
  home: () => ({
    variable: "CODEX_HOME",
    folder: ".codex",
    logins: ["auth.json"],
    settings: ["config.toml", "AGENTS.md", "rules"],
  }),
  args: (request) =>
    [
      ["exec", "--json", "--ephemeral", "--skip-git-repo-check", "-c", 'approval_policy="never"'],
      // A login shell would reset PATH, and lose the project's toolchain.
      ["-c", "allow_login_shell=false"],
      ["-c", "features.unbounded_connection_retries=false"],
      // Plugins are fetched at each start, and apps act with the user's other accounts.
      ["-c", "features.plugins=false", "-c", "features.apps=false"],
      sandboxArgs(request),
      allows(request, "web") ? [] : ["-c", 'web_search="disabled"'],
      option("--model", request.agent.model),
      request.agent.args,
      "-",
    ].flat(),
  prints: "events",
  read: (transcript, event) => {
    switch (textAt(event, "type")) {
      case "item.completed":
        // An item of type `error` is only a warning.
        return textAt(event, "item.type") === "error"
          ? transcript
          : withProgress(transcript, textAt(event, "item.type") === "agent_message" ? textAt(event, "item.text") : "")
      case "turn.completed":
        return {
          ...withProgress(transcript, ""),
          finished: true,
          inputTokens: transcript.inputTokens + sumAt(event, "usage.input_tokens"),
          outputTokens: transcript.outputTokens + sumAt(event, "usage.output_tokens"),
        }
      case "turn.failed":
        return withError(transcript, textAt(event, "error.message"))
      case "error":
        return withError(transcript, textAt(event, "message"))
      default:
        return transcript
    }
  },
}
