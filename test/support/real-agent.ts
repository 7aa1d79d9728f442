// Runs `school run` with a real agent CLI against a scripted model, and prints what happened as JSON.
// It is started in a network namespace of its own: `real-agent.ts <preset> <the CLI's path> <scenario>`.
import { existsSync, readdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { LLMock } from "@copilotkit/aimock"
import { makeRepo, scratch, writeFiles } from "./repo.ts"

const [preset, program, scenario] = process.argv.slice(2)
const modules = realpathSync(fileURLToPath(new URL("../../node_modules", import.meta.url)))

const ISSUE = `# Prototype pollution through constructor.prototype

\`parse(['--_.constructor.constructor.prototype.foo', 'bar'])\` gives every function a \`foo\`. That is a security bug.

${"A line of a long log, so that the issue is too large for one argument.\n".repeat(2200)}
The last line of the issue.
`
const OLD = "if (key === '__proto__') return;\n            if (o[key] === undefined)"
const NEW =
  "if (key === '__proto__' || (key === 'constructor' && typeof o[key] === 'function')) return;\n            if (o[key] === undefined)"
const TEST = `var parse = require('../');
var test = require('tape');

test('constructor.prototype is not reachable', function (t) {
    parse(['--_.constructor.constructor.prototype.foo', 'bar']);
    t.equal((function () {}).foo, undefined);
    t.end();
});
`

const call = (name, args) => ({ toolCalls: [{ name, arguments: JSON.stringify(args) }] })
const added = (text) => text.replace(/^(?=.*\n)/gm, "+")

/** For each CLI: its login and how it is pointed at the model, and the calls with which the model uses its own tools. */
const CLIS = {
  pi: {
    agent: { model: "mock/m" },
    home: (url) => ({
      ".pi/agent/auth.json": JSON.stringify({ mock: { type: "api_key", key: "dummy" } }),
      ".pi/agent/models.json": JSON.stringify({
        providers: {
          mock: { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: "not this one", models: [{ id: "m" }] },
        },
      }),
    }),
    env: () => ({}),
    shell: (command) => call("bash", { command }),
    read: (path) => call("read", { path }),
    write: (path, content) => call("write", { path, content }),
    edit: (path) => call("edit", { path, edits: [{ oldText: OLD, newText: NEW }] }),
  },
  codex: {
    agent: { model: "m" },
    home: (url) => ({
      ".codex/auth.json": JSON.stringify({ OPENAI_API_KEY: "dummy" }),
      ".codex/config.toml": `model_provider = "mock"\n[analytics]\nenabled = false\n[model_providers.mock]\nname = "mock"\nbase_url = "${url}/v1"\nrequires_openai_auth = true\nwire_api = "responses"\n`,
    }),
    env: () => ({}),
    shell: (cmd) => call("exec_command", { cmd }),
    read: (path) => CLIS.codex.shell(`cat '${path}'`),
    patch: (body) => CLIS.codex.shell(`apply_patch <<'END'\n*** Begin Patch\n${body}*** End Patch\nEND`),
    write: (path, content) => CLIS.codex.patch(`*** Add File: ${path}\n${added(content)}`),
    edit: (path) =>
      CLIS.codex.patch(
        `*** Update File: ${path}\n@@\n-            ${OLD.split("\n")[0]}\n+            ${NEW.split("\n")[0]}\n`,
      ),
  },
  claude: {
    agent: {},
    home: () => ({
      ".claude/.credentials.json": JSON.stringify({
        claudeAiOauth: {
          accessToken: "dummy",
          refreshToken: "dummy",
          expiresAt: Date.now() + 86_400_000,
          scopes: ["user:inference"],
        },
      }),
    }),
    env: (url) => ({ ANTHROPIC_BASE_URL: url, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" }),
    shell: (command) => call("Bash", { command }),
    read: (file_path) => call("Read", { file_path }),
    write: (file_path, content) => call("Write", { file_path, content }),
    edit: (file_path) => call("Edit", { file_path, old_string: OLD, new_string: NEW }),
  },
}
const cli = CLIS[preset]

const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n")
const USAGE = { prompt_tokens: 900, completion_tokens: 40, input_tokens: 900, output_tokens: 40 }
const seen = { agent: [], judges: [], wholeIssue: false }

const answer = ({ messages }) => {
  const prompt = messages
    .filter(({ role }) => role === "user")
    .map(textOf)
    .join("\n")
  const results = messages.filter(({ role }) => role === "tool").map(textOf)
  const changed = /are under (.*), except/.exec(prompt)?.[1]
  if (changed !== undefined) {
    const steps = [cli.read(`${changed}/index.js`), cli.write("judged.txt", "A judge wrote this.\n")]
    if (results.length < steps.length) return steps[results.length]
    seen.judges.push(results)
    const verdict = results[0].includes("key === 'constructor'") ? "PASS" : "FAIL"
    return { content: `I read the change.\n\n${JSON.stringify({ verdict, score: 90, findings: [] })}` }
  }
  const [report, status] = [...prompt.matchAll(/to this file:\n(.*)/g)].map((match) => match[1])
  if (report === undefined) return { content: "A title" }
  Object.assign(seen, { agent: results, wholeIssue: prompt.includes("The last line of the issue.") })
  if (scenario === "hang") return { ...cli.shell("tail -f /dev/null"), usage: USAGE }
  const steps = [
    cli.read("index.js"),
    cli.edit("index.js"),
    cli.write("test/constructor.js", TEST),
    cli.shell(`tape test/constructor.js; echo "token=[$GITHUB_TOKEN]"; echo 'done: mended' >> '${status}'`),
    cli.write(report, "setKey followed `constructor` to a prototype.\n"),
  ]
  return (
    steps[results.length] ?? {
      content: "Finished.",
      usage: USAGE,
    }
  )
}

const ERRORS = {
  401: { error: { message: "Invalid API key", type: "authentication_error" }, status: 401 },
  429: { error: { message: "Rate limit reached. Try again in 1s.", type: "rate_limit_error" }, status: 429 },
}
const model = new LLMock({ port: 0, auth: { apiKeys: ["dummy"] } })
model.on({}, ERRORS[scenario] ?? answer)
const url = await model.start()
if (scenario === "unreachable") await model.stop()

const minimist = join(modules, "minimist-1.2.5")
const names = readdirSync(minimist, { recursive: true }).filter((name) => /\.\w+$|LICENSE/.test(name))
const repo = makeRepo(Object.fromEntries(names.map((name) => [name, readFileSync(join(minimist, name))])))
const bin = scratch()
symlinkSync(program, join(bin, preset))
symlinkSync(realpathSync(join(modules, ".bin/tape")), join(bin, "tape"))
writeFiles(repo.home, cli.home(url))
const inHome = () => readdirSync(repo.home, { recursive: true }).filter((name) => !name.startsWith(".cache"))
const homeBefore = inHome()
repo.write({ ".school/issues/pollution.md": ISSUE })
repo.configure({
  agents: [{ name: preset, timeout: scenario === "hang" ? "20s" : "4m", ...cli.agent }],
  verify: { setup: [], commands: ["tape test/*.js"], env: { NODE_PATH: modules } },
  sandbox_paths: { read: [modules] },
})

const PATH = [bin, dirname(process.execPath), "/usr/bin", "/bin"].join(":")
const run = await repo.school(["run", "--json"], { PATH, GITHUB_TOKEN: "the-tracker-token", ...cli.env(url) })
const runs = join(repo.dir, ".git/school/runs")
const stored = (name) =>
  readdirSync(runs).flatMap((id) =>
    existsSync(join(runs, id, name)) ? [readFileSync(join(runs, id, name), "utf8")] : [],
  )
const branch = repo.git("branch", "--list", "school/issue-pollution") !== ""
console.log(
  JSON.stringify({
    ...seen,
    stderr: run.stderr,
    route: run.stdout === "" ? null : run.json().results?.[0],
    changed: branch ? repo.git("diff", "--name-only", "main", "school/issue-pollution").split("\n") : null,
    ended: stored("ended.json").map((text) => JSON.parse(text)),
    reports: stored("report.md"),
    logs: stored("agent.log").map((log) => log.slice(-4000)),
    leftInHome: inHome().filter((name) => !homeBefore.includes(name)),
  }),
)
if (scenario !== "unreachable") await model.stop()
