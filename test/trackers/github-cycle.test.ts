import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { Octokit } from "@octokit/rest"
import { createEmulator } from "emulate"
import { expect, onTestFinished, test } from "vitest"
import { fakeAgentMail, MAIL } from "../support/fake-agentmail.ts"
import { fakeGitHub, TOKEN } from "../support/fake-github.ts"
import { addRemote, scratch, writeFiles } from "../support/repo.ts"
import { sampleProject, SOLVES, WRITES_SOURCE } from "../support/sample.ts"
import { fakeBd } from "../support/trackers.ts"

const hosted = (options = {}) => {
  const repo = sampleProject({ issues: {} as any, ...options, config: { tracker: "github", ...options["config"] } })
  repo.git("add", ".school")
  repo.git("commit", "-qm", "Configure school")
  return { repo, remote: addRemote(repo) }
}

/** One cycle, which must succeed. `states` has each issue that it moved. */
const cycle = async (runner, env) => {
  const result = await runner.school(["run", "--json"], env)
  expect(result.code, result.stderr).toBe(0)
  return { ...result, states: Object.fromEntries(result.json().results.map(({ issue, state }) => [issue, state])) }
}

const freePort = () =>
  new Promise<number>((resolve) => {
    const server = createServer().listen(0, "127.0.0.1", () => {
      const { port } = server.address() as { port: number }
      server.close(() => resolve(port))
    })
  })

test("against emulate, a labelled issue becomes a pull request, is repaired on request, and closes on merge", async () => {
  const users = ["me", "stranger"]
  const emulator = await createEmulator({
    service: "github",
    port: await freePort(),
    seed: {
      tokens: Object.fromEntries(users.map((login) => [`${login}-token`, { login, scopes: ["repo"] }])),
      github: { users: users.map((login) => ({ login })), repos: [{ owner: "me", name: "app", auto_init: true }] },
    },
  })
  onTestFinished(() => emulator.close())
  const url = emulator.url.replace("localhost", "127.0.0.1")
  const [me, stranger] = users.map((login) => new Octokit({ baseUrl: url, auth: `${login}-token` }).rest) as any[]
  const at = { owner: "me", repo: "app" }
  const env = { GITHUB_API_URL: url, GITHUB_REPOSITORY: "me/app", GITHUB_TOKEN: "me-token" }
  const { repo, remote } = hosted({ agent: `${SOLVES}; if grep -q "add a note"; then echo note > NOTES.md; fi` })
  for (const author of [me, stranger])
    await author.issues.create({ ...at, title: "Add a feature", labels: ["ready-for-agent"] })

  expect((await cycle(repo, env)).states).toEqual({ 1: "accepted" })
  const [pull] = (await me.pulls.list(at)).data
  expect(pull).toMatchObject({
    title: "Add a feature",
    head: { ref: "school/issue-1" },
    body: expect.stringContaining("Closes #1"),
  })

  await me.pulls.createReview({ ...at, pull_number: pull.number, event: "COMMENT", body: "Please add a note." })
  expect((await cycle(remote.clone(), env)).states).toEqual({ 1: "accepted" })
  expect(remote.git("show", "school/issue-1:NOTES.md")).toBe("note")

  await me.pulls.merge({ ...at, pull_number: pull.number, merge_method: "merge" })
  expect((await cycle(repo, env)).states).toEqual({ 1: "closed" })
  expect((await me.pulls.list({ ...at, state: "all" })).data).toHaveLength(1)
  expect((await me.issues.get({ ...at, issue_number: 1 })).data).toMatchObject({
    state: "closed",
    comments: 1,
    labels: [{ name: "ready-for-agent" }, { name: "school-done" }],
  })
})

test("an accepted issue costs at most 10 requests, an idle cycle none, and the token reaches nothing", async () => {
  const seen = join(scratch(), "seen")
  const look = `{ env; git config --list; } >> ${seen}`
  const judge = { command: ["sh", "-c", `cat >> ${seen}; ${look}; echo '{"verdict":"PASS","score":90,"findings":[]}'`] }
  const { repo, remote } = hosted({
    agent: `cat >> ${seen}; ${look}; ${SOLVES}`,
    config: { judges: { cto: judge, coo: judge }, verify: { commands: [`${look}; sh run-tests.sh`] } },
  })
  const github = await fakeGitHub({ remote })
  github.file({ title: `Add a feature ${TOKEN}`, body: `Pasted by mistake: ${TOKEN}` })
  github.say(1, "maintainer", "Keep it small.")

  const first = await cycle(repo, github.env)
  expect(first.states).toEqual({ 1: "accepted" })
  const spent = github.spent().filter((line) => line !== "GET /issues")
  expect(spent.length).toBeLessThanOrEqual(10)

  // The next cycle learns the ETags of what the first one made.
  await cycle(repo, github.env)
  expect(github.spent().length).toBeLessThanOrEqual(7)
  const state = remote.git("rev-parse", "school-state")
  await cycle(remote.clone(), github.env)
  expect(github.spent()).toEqual([])
  expect(remote.git("rev-parse", "school-state")).toBe(state)

  expect(readFileSync(seen, "utf8")).toMatch(/Keep it small.*SCHOOL_ISSUE/s)
  const objects = remote.git("cat-file", "--batch-all-objects", "--batch")
  const files = execFileSync("find", [repo.dir, repo.home, "-type", "f", "-exec", "cat", "{}", "+"], {
    maxBuffer: 1 << 28,
  })
  const posted = JSON.stringify([github.pulls(), github.commentsOn(1)])
  const places = { seen: readFileSync(seen), objects, files, posted, printed: first.stdout + first.stderr }
  expect(Object.keys(places).filter((name) => places[name].includes(TOKEN))).toEqual([])
})

test("a failed check is repaired on top of a person's commit, and a close is recorded as a rejection", async () => {
  const { repo, remote } = hosted({ agent: `${SOLVES}; if grep -q "needs a header"; then echo header > NOTES.md; fi` })
  const github = await fakeGitHub({ remote })
  github.file()
  await cycle(repo, github.env)
  const person = remote.clone()
  person.git("switch", "-q", "school/issue-1")
  const theirs = person.commit({ "docs/theirs.md": "Mine\n" })
  person.git("push", "-q")
  github.checks[theirs] = [
    { id: 1, name: "lint", status: "completed", conclusion: "failure", output: { summary: "needs a header" } },
  ]

  expect((await cycle(repo, github.env)).states).toEqual({ 1: "accepted" })
  expect(remote.git("merge-base", theirs, "school/issue-1")).toBe(theirs)
  expect(remote.git("diff", "--name-only", theirs, "school/issue-1")).toBe("NOTES.md")
  expect(github.pulls()).toMatchObject([
    { body: expect.stringContaining(remote.git("rev-parse", "school/issue-1").slice(0, 8)) },
  ])

  github.find(2).state = "closed"
  expect((await cycle(repo, github.env)).states).toEqual({ 1: "failed" })
  expect(github.labelsOf(1)).toContain("school-failed")
  github.wait(1)
  github.say(1, "maintainer", "/retry")
  expect((await cycle(repo, github.env)).states).toEqual({ 1: "accepted" })
  expect(github.pulls().map(({ state }) => state)).toEqual(["closed", "open"])
})

test("dying just after the pull request opens makes no second one, a rate limit costs no attempt, and the cap holds", async () => {
  const { repo, remote } = hosted({ config: { github: { max_open_prs: 1 } } })
  const github = await fakeGitHub({ remote })
  github.file()
  github.file()
  const running = repo.start(["run"], github.env)
  github.fail(/POST \/pulls/, { status: 502, tookEffect: true, andThen: () => running.child.kill("SIGKILL") })
  expect((await running.done).signal).toBe("SIGKILL")

  github.fail(/GET \/issues$/, {
    status: 403,
    headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "4000000000" },
  })
  expect(await repo.school(["run"], github.env)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("rate limit"),
  })

  expect((await cycle(repo, github.env)).json().results).toMatchObject([{ issue: "1", state: "accepted", attempt: 1 }])
  expect(github.spent().filter((line) => line === "POST /pulls")).toHaveLength(1)
  expect(github.commentsOn(1)).toMatchObject([{ body: expect.stringContaining("The work is in #3.") }])
  expect(github.labelsOf(2)).toEqual(["ready-for-agent"])
})

test("a server with only the plain endpoints gets one pull request, and a command that does not apply is answered", async () => {
  const { repo, remote } = hosted()
  const github = await fakeGitHub({ remote, etags: false })
  github.fail(/graphql|check-runs|status$|events|reviews|labels|permission/, { status: 404, times: Infinity })
  github.file({ by: "acme" })
  expect((await cycle(repo, github.env)).states).toEqual({ 1: "accepted" })
  github.say(2, "acme", "/approve")
  await cycle(remote.clone(), github.env)
  expect(github.commentsOn(1)).toMatchObject([{ body: expect.stringMatching(/Not done.*already accepted/) }])
  expect(github.pulls()).toMatchObject([{ body: expect.stringContaining("Closes #1") }])
})

test("a change that the token may not push waits for a person, who is told why, and is paid for once", async () => {
  const runs = join(scratch(), "runs")
  const { repo, remote } = hosted({
    agent: `echo >> ${runs}; ${SOLVES}; mkdir -p .github/workflows; echo "on: push" > .github/workflows/ci.yml`,
  })
  const refusal = "refusing to allow a GitHub App to create or update workflow ci.yml without workflows permission"
  writeFiles(remote.dir, {
    "hooks/update": `#!/bin/sh\n! git cat-file -e "$3:.github/workflows/ci.yml" 2>/dev/null || { echo ${refusal}; exit 1; }\n`,
  })
  const github = await fakeGitHub({ remote })
  github.file()
  expect((await cycle(repo, github.env)).states).toEqual({ 1: "blocked" })
  expect(github.commentsOn(1)).toMatchObject([{ body: expect.stringMatching(/Needs your decision.*workflows/s) }])
  expect((await cycle(remote.clone(), github.env)).states).toEqual({})
  expect(readFileSync(runs, "utf8")).toBe("\n")
})

test("unproven work is a draft and a mail, and an approval by reply makes it ready", async () => {
  const { repo, remote } = hosted({ agent: WRITES_SOURCE, config: { mail: MAIL } })
  const [github, mail] = [await fakeGitHub({ remote }), await fakeAgentMail()]
  const env = { ...github.env, ...mail.env }
  github.file()
  expect((await cycle(repo, env)).states).toEqual({ 1: "blocked" })
  expect(github.pulls()).toMatchObject([{ draft: true }])
  mail.reply(mail.sent()[0], "/approve")
  expect((await cycle(remote.clone(), env)).states).toEqual({ 1: "accepted" })
  expect(github.pulls()).toMatchObject([{ draft: false }])
  expect(mail.sent().map(({ subject }) => /Issue|Digest/.exec(subject)?.[0])).toEqual(["Issue", "Digest"])
})

test("a bead's ids reach the envelope, and it is closed when its branch is merged", async () => {
  const bd = fakeBd()
  const repo = sampleProject({ issues: {} as any, config: { tracker: "beads", knowledge_anchor: "anchor-1" } })
  const id = bd.file({ description: "plan_id: plan-7\nplan_unit: U3" })
  expect((await cycle(repo, bd.env)).json().results).toMatchObject([
    {
      state: "accepted",
      envelope: { bd_id: id, plan_id: "plan-7", plan_unit: "U3", wayfinder_id: null, knowledge_anchor: "anchor-1" },
    },
  ])
  expect(bd.find(id).status).toBe("in_progress")
  repo.git("merge", "-q", `school/issue-${id}`)
  expect((await cycle(repo, bd.env)).states).toEqual({ [id]: "closed" })
  expect(bd.find(id)).toMatchObject({ status: "closed", labels: ["school-done"] })
})
