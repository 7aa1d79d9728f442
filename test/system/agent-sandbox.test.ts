import { existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, it, vi } from "vitest"
import { agentNamed } from "../../src/domain/agents/presets.ts"
import { Agents } from "../../src/services/agents.ts"
import { reportsWhenInterrupted, runLive, sh } from "../support/agents.ts"
import { makeRepo, scratch, writeFiles } from "../support/repo.ts"

const OLD = "old-token-0123456789-0123456789"
const NEW = "new-token-0123456789-0123456789"
const login = (token, more = {}) => JSON.stringify({ claudeAiOauth: { accessToken: token, expiresAt: 1 }, ...more })
const FINISH = `echo '{"type":"result","subtype":"success","result":"ok"}'`
const CREDENTIALS = '"$CLAUDE_CONFIG_DIR/.credentials.json"'

/** A stand-in for a CLI, installed under the home folder, in the real sandbox. */
const stage = (script, home, name = "claude") => {
  const repo = makeRepo()
  const cwd = scratch()
  writeFiles(repo.home, { ...home, [`.local/bin/${name}`]: `#!/bin/sh\n${script}\n` })
  const env = { PATH: `${repo.home}/.local/bin:${process.env.PATH}`, USER: "ann" }
  const run = (more = {}) =>
    runLive(
      repo,
      { config: { sandbox: "required" }, env },
      Effect.flatMap(Agents, (agents) =>
        agents.run({
          agent: agentNamed(name, []),
          prompt: "",
          promptFile: "/dev/null",
          cwd,
          access: "write",
          logRef: "log",
          ...more,
        }),
      ),
    )
  const read = (...path) => readFileSync(join(...path), "utf8")
  return { repo, cwd, run, read }
}

it("an agent in a checkout under a hidden folder is given one path for it, in its arguments too", async () => {
  const { run, read } = stage("", {})
  const checkout = join(scratch(), ".cache/1/checkout")
  writeFiles(checkout, { seen: "" })
  await run({
    agent: {
      ...agentNamed("own", []),
      command: ["/bin/sh", "-c", 'echo "$0 $PLACE $(pwd -P)" > seen', checkout],
    },
    cwd: checkout,
    env: { PLACE: checkout },
    confinement: { read: [], write: [], checkout },
  })
  expect(read(checkout, "seen")).toBe("/sandbox/1/checkout /sandbox/1/checkout /sandbox/1/checkout\n")
})

it("an agent sees its own login and settings, and no other credential", async () => {
  const { cwd, run, read } = stage(
    `cat "$CLAUDE_CONFIG_DIR"/* "$CLAUDE_CONFIG_DIR"/.[a-z]* ~/.claude.json ~/.codex/* ~/.ssh/* > seen; ${FINISH}`,
    {
      ".claude/.credentials.json": login(OLD, { mcpOAuth: { accessToken: "OTHER" } }),
      ".claude/settings.json": `{"model":"my-model","env":{"GH":"ghp_OTHER${"a".repeat(31)}"}}`,
      ".claude/history.jsonl": "OTHER",
      ".claude.json": '{"primaryApiKey":"console-key","mcpServers":"OTHER"}',
      ".codex/auth.json": "OTHER",
      ".ssh/id": "OTHER",
    },
  )
  await run()
  for (const own of [OLD, "my-model", "console-key"]) expect(read(cwd, "seen")).toContain(own)
  expect(read(cwd, "seen")).not.toContain("OTHER")
})

it("Hermes sees only the providers' keys of its .env", async () => {
  const { run } = stage(
    'cat "$HERMES_HOME/.env"',
    { ".hermes/.env": "OPENROUTER_API_KEY=mine\nSLACK_BOT_TOKEN=other\n" },
    "hermes",
  )
  expect((await run()).answer).toBe("OPENROUTER_API_KEY=mine")
})

it("its refreshed token is saved and kept out of the log, and nothing else that it writes lasts", async () => {
  const edits = 'cd "$CLAUDE_CONFIG_DIR"; echo changed > settings.json; echo changed > rules/a.md; mkdir hooks'
  const { repo, run, read } = stage(`echo '${login(NEW, { helper: "x" })}' | tee ${CREDENTIALS}; ${edits}; ${FINISH}`, {
    ".claude/.credentials.json": login(OLD, { mcpOAuth: {} }),
    ".claude/settings.json": "{}",
    ".claude/rules/a.md": "rule",
  })
  expect(await run()).toMatchObject({ ending: "done" })
  const folder = join(repo.home, ".claude")
  expect(read(folder, ".credentials.json")).toBe(login(NEW, { mcpOAuth: {} }))
  expect(statSync(join(folder, ".credentials.json")).mode & 0o777).toBe(0o600)
  expect([read(folder, "settings.json"), read(folder, "rules/a.md")]).toEqual(["{}", "rule"])
  expect(readdirSync(folder).sort()).toEqual([".credentials.json", "rules", "settings.json"])
  expect(read(repo.dir, ".git/school/log")).toContain('"accessToken":"[redacted]"')
  expect(
    readdirSync(join(repo.home, ".cache"), { recursive: true }).filter((name) => name.includes("scratch/")),
  ).toEqual([])
})

it("a token that one agent refreshes reaches another while both run", async () => {
  const wait = (test) => `until ${test}; do sleep 0.1; done`
  const script = `if [ "$FIRST" ]; then ${wait("[ -e began ]")}; echo '${login(NEW)}' > ${CREDENTIALS}; ${wait("[ -e got ]")}
    else touch began; ${wait(`grep -q ${NEW} ${CREDENTIALS}`)}; touch got; fi; ${FINISH}`
  const { run } = stage(script, { ".claude/.credentials.json": login(OLD) })
  expect(await Promise.all([run({ env: { FIRST: "1" } }), run()])).toMatchObject([
    { ending: "done" },
    { ending: "done" },
  ])
})

it("an agent whose login was refreshed under it runs again", async () => {
  const refused = `echo '{"type":"result","is_error":true,"result":"OAuth token revoked"}'`
  const script = `if [ -e began ]; then grep -q ${NEW} ${CREDENTIALS} && ${FINISH}; else touch began; until [ -e go ]; do sleep 0.1; done; ${refused}; fi`
  const { repo, cwd, run } = stage(script, { ".claude/.credentials.json": login(OLD) })
  const running = run()
  await vi.waitUntil(() => existsSync(join(cwd, "began")), { timeout: 60_000 })
  writeFiles(repo.home, { ".claude/.credentials.json": login(NEW) })
  writeFiles(cwd, { go: "" })
  expect(await running).toMatchObject({ ending: "done" })
})

it("a login in the Keychain is lent as a file and saved back", async () => {
  const { repo, run, read } = stage(
    `grep -q ${OLD} ${CREDENTIALS} && echo '${login(NEW)}' > ${CREDENTIALS} && ${FINISH}`,
    {
      ".local/bin/security": `#!/bin/sh\ncase "$*" in "find-generic-password -a ann -s Claude Code-credentials -w") echo '${login(OLD)}';; -i) cat > ~/saved;; *) exit 44;; esac\n`,
    },
  )
  expect(await run()).toMatchObject({ ending: "done" })
  expect(read(repo.home, "saved")).toContain(
    `"Claude Code-credentials" "-X" "${Buffer.from(login(NEW)).toString("hex")}"`,
  )
})

it("a reader cannot write, and a script from the user's checkout shows nothing else of it", async () => {
  const { repo, cwd, run } = stage("", {})
  repo.write({ "judge.sh": `#!/bin/sh\ntouch wrote; cat ${repo.dir}/.env; echo ran\n`, ".env": "OTHER" })
  const agent = { ...agentNamed("mine", []), command: ["./judge.sh"] }
  expect(await run({ agent, access: "read" })).toMatchObject({ ending: "done", answer: "ran" })
  expect(readdirSync(cwd)).toEqual([])
})

const custom = (repo, command, config = {}) =>
  runLive(
    repo,
    { config: { sandbox: "required", ...config } },
    Effect.flatMap(Agents, (agents) => {
      const cwd = scratch()
      writeFiles(cwd, { prompt: "hi" })
      const agent = { ...agentNamed("mine", []), command }
      return agents.run({ agent, prompt: "hi", promptFile: join(cwd, "prompt"), cwd, access: "write" })
    }),
  )

it("a shell line finds its script under the home folder, and is told why it finds no data there", async () => {
  const repo = makeRepo()
  writeFiles(repo.home, { "my tools/agent": "#!/bin/sh\ncat /dev/stdin\n", "data/notes": "OTHER" })
  expect(await custom(repo, sh('timeout 60 "$HOME/my tools/agent"'))).toMatchObject({ ending: "done", answer: "hi" })
  expect(await custom(repo, sh("cat ~/data/notes"))).toMatchObject({
    ending: "failed",
    note: expect.stringContaining("sandbox_paths"),
  })
})

it("a writable path that does not exist yet keeps what is written there", async () => {
  const [folder, file] = [join(scratch(), "new/folder"), join(scratch(), "count.txt")]
  const line = `mkdir -p ${folder}; echo run | tee -a ${folder}/count >> ${file}`
  await custom(makeRepo(), sh(line), { sandbox_paths: { write: [folder, file] } })
  expect([join(folder, "count"), file].map((path) => readFileSync(path, "utf8"))).toEqual(["run\n", "run\n"])
})

it("a writable folder stays writable when the command's script is in it", async () => {
  const folder = scratch()
  writeFiles(folder, { "agent.sh": `echo run >> ${folder}/count\n` })
  await custom(makeRepo(), ["sh", join(folder, "agent.sh")], { sandbox_paths: { write: [folder] } })
  expect(readFileSync(join(folder, "count"), "utf8")).toBe("run\n")
})

it("Claude Code is asked for its cost inside the sandbox, when its time is up", async () => {
  const { run } = stage(reportsWhenInterrupted(), {})
  expect(await run({ agent: { ...agentNamed("claude", []), timeout: 3000 } })).toMatchObject({
    ending: "timeout",
    usage: { usd: 1.5 },
  })
})
