import {
  amountAt,
  type LaunchRequest,
  option,
  type Preset,
  PROVIDER_VARIABLES,
  sumAt,
  textAt,
  toolNames,
  valueAt,
  withError,
} from "./preset.ts"

const TOOLSETS = { read: ["file"], search: ["file"], edit: ["file"], shell: ["terminal"], web: ["web"] }
const SETTINGS = ["config.yaml", ".env", "SOUL.md", "skills"]

// Only `-z` reports tokens and cost, and it takes its prompt as one argument, which Linux limits to 128 KiB.
const MAX_ARGUMENT_BYTES = 100_000

const promptArgument = ({ prompt, promptFile }: LaunchRequest): string =>
  new TextEncoder().encode(prompt).length <= MAX_ARGUMENT_BYTES && !/^-|\0/.test(prompt)
    ? prompt
    : `Your instructions are in the file ${promptFile}. It is long: read it to its very end before you do anything else, then follow it.`

const toolsets = (request: LaunchRequest): string =>
  (request.access === "write" && request.capability?.hermes_toolsets.join(",")) || toolNames(request, TOOLSETS)

export const hermes: Preset = {
  program: "hermes",
  install: "see https://github.com/NousResearch/hermes-agent",
  signIn: "run `hermes model`",
  variables: new RegExp(`^(?:${PROVIDER_VARIABLES}|HERMES_INFERENCE_\\w+)$`),
  defaults: {},
  home: (profile) => {
    const everywhere = (names: ReadonlyArray<string>): ReadonlyArray<string> =>
      profile === null ? names : [...names, ...names.map((name) => `profiles/${profile}/${name}`)]
    return {
      variable: "HERMES_HOME",
      folder: ".hermes",
      logins: everywhere(["auth.json"]),
      // Its installer puts the program in this folder too.
      settings: [...everywhere(SETTINGS), "hermes-agent", "node", "bin"],
    }
  },
  args: (request) =>
    [
      option("-p", request.agent.profile ?? request.capability?.profile),
      ["-z", promptArgument(request), "--usage-file", request.resultFile],
      option("-t", toolsets(request)),
      option("-s", request.capability?.skills.join(",")),
      option("-m", request.agent.model),
      request.agent.args,
    ].flat(),
  prints: "text",
  read: (transcript, result) => {
    const counted = {
      ...transcript,
      usd: amountAt(result, "total_including_auxiliary.estimated_cost_usd") ?? amountAt(result, "estimated_cost_usd"),
      inputTokens: sumAt(result, "input_tokens", "cache_read_tokens", "cache_write_tokens"),
      outputTokens: sumAt(result, "output_tokens"),
      hermesSession: /^[\w.:-]{1,100}$/.exec(textAt(result, "session_id"))?.[0] ?? null,
    }
    // Older builds exit 0 after a failure, and print the provider's error as the answer.
    return valueAt(result, "failed") === true || valueAt(result, "completed") === false
      ? withError(counted, textAt(result, "failure") || transcript.answer)
      : { ...counted, finished: true }
  },
}
