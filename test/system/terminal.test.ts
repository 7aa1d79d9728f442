import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { afterEach, expect, it } from "vitest"
import { CLI, makeRepo, scratch, writeFiles } from "../support/repo.ts"
import { routeOf, storeRoutes } from "../support/stories.ts"

const sessions = []
afterEach(() => sessions.splice(0).forEach((tmux) => tmux("kill-server")))

/** Bash in a real terminal of 80 columns, with the built CLI on its PATH. */
const terminalIn = (repo, extraEnv = {}) => {
  const bin = scratch()
  writeFiles(bin, { school: `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` })
  const env = { ...repo.env, PATH: `${bin}:${repo.env.PATH}`, LANG: "C.UTF-8", ...extraEnv }
  const tmux = (...args) =>
    execFileSync("tmux", ["-S", join(bin, "socket"), ...args], { cwd: repo.dir, env, encoding: "utf8" })
  tmux("new-session", "-d", "-x", "80", "-y", "30", "bash --norc")
  sessions.push(tmux)
  // A line that the terminal had to wrap is joined again, so it shows as longer than 80.
  const screen = (...flags) => tmux("capture-pane", "-p", "-J", "-S", "-", ...flags).replace(/ +$/gm, "")
  return {
    type: (...keys) => tmux("send-keys", ...keys),
    screen,
    shows: (text) => expect.poll(() => screen(), { timeout: 90_000, interval: 250 }).toMatch(text),
  }
}

it("shows a row for each route at work, and leaves a clean log with its warnings whole", async () => {
  const release = join(scratch(), "go")
  const judge = { command: ["sh", "-c", `cat >/dev/null; echo '{"verdict":"PASS","score":90,"findings":[]}'`] }
  const repo = makeRepo()
  repo.configure({
    sandbox: "off",
    agents: [{ name: "slow", command: ["sh", "-c", `until [ -e ${release} ]; do sleep 0.2; done; echo 1 > a.js`] }],
    judges: { cto: judge, coo: { ...judge } },
  })
  repo.write({ ".school/issues/one.md": `# ${"日本語の長い題名".repeat(12)}`, ".school/issues/two.md": "# Add a" })
  const { type, screen, shows } = terminalIn(repo, { NO_COLOR: "1" })
  type("school run", "Enter")
  await shows(
    /one +Agent at work +日本語.*….*\n. two +Agent at work +Add a|two +Agent at work +Add a.*\n. one +Agent at work +日本語.*…/,
  )
  writeFiles(join(release, ".."), { go: "" })
  await shows("2 issues: 2 for you to decide")

  expect(screen().match(/^warning: (one|two) is unverified/gm)).toHaveLength(2)
  expect(screen()).not.toMatch(/[\u2800-\u28ff]|Agent at work|.{81}/)
  expect(screen("-e")).not.toContain("\u001b")
})

it("completes a command and an issue's id in bash", async () => {
  const repo = makeRepo()
  await storeRoutes(repo, [routeOf("question")])
  const { type, shows } = terminalIn(repo)
  type("source /usr/share/bash-completion/bash_completion; source <(school completion bash); echo loaded $?", "Enter")
  await shows("loaded 0")
  type("school expl", "Tab")
  await shows("school explain")
  type("que", "Tab")
  await shows("school explain question")
})
