import { execFile, execFileSync } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { describe, expect, test } from "vitest"
import { parse } from "yaml"
import { WORKFLOW_PATH } from "../../src/domain/github/workflow.ts"
import { fakeGitHub, TOKEN } from "../support/fake-github.ts"
import { serveGit } from "../support/http.ts"
import { addRemote, CLI, makeRepo, scratch, writeFiles } from "../support/repo.ts"
import { sampleProject } from "../support/sample.ts"
import { WORKFLOWS } from "../support/workflow.ts"

const own = readFileSync(WORKFLOW_PATH, "utf8")
const named = (job, name) => job.steps.find((step) => step.name === name)

describe.each(Object.entries({ ...WORKFLOWS, own }))("the %s workflow", (_, text) => {
  const { jobs, permissions } = parse(text)

  test("queues plans in one group and workers in one for each issue, and cancels neither", () => {
    expect(jobs.plan.concurrency).toEqual({ group: "school-loop", "cancel-in-progress": false })
    expect(jobs.work.concurrency).toEqual({ group: "school-issue-${{ matrix.key }}", "cancel-in-progress": false })
    expect(jobs.work.strategy["fail-fast"]).toBe(false)
  })

  test("works only after a preflight that cannot be skipped", () => {
    const [preflight, work] = [named(jobs.work, "Preflight"), named(jobs.work, "Work")]
    expect(preflight.run).toMatch(/^school doctor --strict$/m)
    expect(jobs.work.steps.indexOf(preflight)).toBeLessThan(jobs.work.steps.indexOf(work))
    expect([preflight.if, work.if, text.includes("continue-on-error")]).toEqual([undefined, undefined, false])
  })

  test("takes no cache from a pull request's ref", () => {
    for (const step of jobs.work.steps.filter(({ uses }) => uses?.startsWith("actions/cache")))
      expect(step.if).toBe("github.event_name != 'pull_request_review'")
  })

  test("builds the board whatever became of the others, on a hosted runner and with no secret", () => {
    expect(jobs.board).toMatchObject({ if: expect.stringMatching(/^always\(\)/), "runs-on": "ubuntu-latest" })
    expect(jobs.board.if).not.toContain("success")
    expect(JSON.stringify(jobs.board)).not.toContain("secrets.")
  })

  test("grants nothing by default, limits every job, and puts no expression in a script", () => {
    expect(permissions).toEqual({})
    for (const job of Object.values<any>(jobs)) {
      expect(job).toMatchObject({ "timeout-minutes": expect.any(Number), permissions: expect.any(Object) })
      for (const step of job.steps) {
        expect(step.run ?? "").not.toContain("${{")
        if (step.uses?.startsWith("actions/checkout"))
          expect(step.with).toMatchObject({
            "persist-credentials": false,
            ref: expect.stringContaining("default_branch"),
          })
      }
    }
  })
})

test("the runner decides the cron, the crews and the sandbox's installation; Nix and Pages come only where wanted", () => {
  const [plain, selfHosted, nix] = [WORKFLOWS.plain, WORKFLOWS.selfHosted, WORKFLOWS.nix].map((text) => parse(text))
  expect([plain.on.schedule, selfHosted.on.schedule]).toEqual([[{ cron: "17 */6 * * *" }], [{ cron: "*/5 * * * *" }]])
  for (const job of [selfHosted.jobs.plan, selfHosted.jobs.work])
    expect(job.env).toMatchObject({ CREW_ENABLED: "1", CREW_MAX_PER_CYCLE: "1" })
  expect(named(plain.jobs.work, "Install the sandbox").run).toContain("apparmor_restrict_unprivileged_userns=0")
  for (const { jobs } of [nix, selfHosted])
    expect(named(jobs.work, "Preflight: Nix and verifyShell").run).toContain("#verifyShell")
  expect(WORKFLOWS.plain).not.toMatch(/CREW_ENABLED|pages|nix/i)
  expect(WORKFLOWS.everything).toContain("actions/deploy-pages")
})

test("git gets the token for GitHub's host alone, the job's own once an App's has run out, and stores neither", () => {
  const repo = makeRepo()
  repo.git("config", "--global", "credential.helper", "store")
  const jobEnv = parse(WORKFLOWS.plain.replaceAll("${{ github.server_url }}", "https://github.example")).jobs.work.env
  const credential = (action, input, extra = {}) =>
    execFileSync("git", ["credential", action], {
      cwd: repo.dir,
      env: { ...repo.env, ...jobEnv, GITHUB_TOKEN: "apps", JOB_TOKEN: "jobs", GIT_TERMINAL_PROMPT: "0", ...extra },
      input,
      encoding: "utf8",
      stdio: "pipe",
    })
  const filled = credential("fill", "url=https://github.example/acme/app\n")
  expect(filled).toContain("password=apps\n")
  expect(credential("fill", "url=https://github.example\n", { APP_DEADLINE: "1" })).toContain("password=jobs\n")
  expect(() => credential("fill", "url=https://other.example\n")).toThrow()
  credential("approve", filled)
  expect(existsSync(join(repo.home, ".git-credentials"))).toBe(false)
})

test("its scripts take an issue from plan to pull request to board, on fresh runners and a remote that wants the token, and then find nothing to do", async () => {
  const repo = sampleProject({ issues: {} as any, config: { tracker: "github" } })
  repo.git("add", ".school")
  repo.git("commit", "-qm", "Configure school")
  const remote = addRemote(repo)
  const github = await fakeGitHub({ remote })
  github.file()
  const server = await serveGit(remote.dir, TOKEN)
  const { jobs } = parse(WORKFLOWS.plain.replaceAll("${{ github.server_url }}", server))
  const runStep = async (job, name, extra = {}) => {
    const [runner, temp] = [remote.clone(), scratch()]
    runner.git("remote", "set-url", "origin", server)
    writeFiles(temp, { school: `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, output: "" })
    const paths = {
      PATH: `${temp}:${runner.env.PATH}`,
      RUNNER_TEMP: temp,
      GITHUB_OUTPUT: join(temp, "output"),
      GITHUB_ENV: join(temp, "env"),
    }
    const env = { ...runner.env, ...job.env, ...named(job, name).env, ...github.env, ...paths, ...extra }
    await promisify(execFile)("bash", ["-eo", "pipefail", "-c", named(job, name).run], { cwd: runner.dir, env })
    return (file) => readFileSync(join(temp, file), "utf8")
  }
  const [worker] = JSON.parse((await runStep(jobs.plan, "Plan"))("output").replace("matrix=", "")).include
  const { issue: ISSUE, crews: CREWS, budget_usd: BUDGET_USD, budget_minutes: BUDGET_MINUTES } = worker
  const preflight = await runStep(jobs.work, "Preflight")
  expect(preflight("env")).toMatch(/^APP_ISSUED=\d+$/m)
  github.fail(/POST \/pulls/, { status: 403 })
  await expect(runStep(jobs.work, "Preflight")).rejects.toMatchObject({ code: 3 })
  github.fail(/POST \/pulls/, { status: 401 })
  await runStep(jobs.work, "Work", { ISSUE, CREWS, BUDGET_USD, BUDGET_MINUTES })
  expect(github.pulls()).toEqual([])
  await runStep(jobs.work, "Show what was finished after it ran out", { ISSUE })
  expect(github.pulls()).toHaveLength(1)
  expect((await runStep(jobs.board, "Build the board from committed state"))("board/index.html")).toContain("A title")
  await runStep(jobs.plan, "Keep the ETags and send the digest")
  github.spent()
  expect((await runStep(jobs.plan, "Plan"))("output")).toContain("idle=true")
  expect(github.spent()).toEqual([])
})

test("init writes the workflow and the package, names the secrets, and a second init keeps the user's edits", async () => {
  const repo = sampleProject({
    config: { tracker: "github", agents: [{ name: "claude" }] },
    files: {
      ".gitignore": "*.tgz\n",
      ".github/workflows/ci.yml": "name: CI\non: [push]\n",
      ".github/workflows/stale.yml": "on: schedule\n",
    },
  })
  addRemote(repo)
  const { stdout, stderr } = await repo.school(["init", "--github", "--no-baseline"])
  expect(stdout, stderr).toMatch(/SCHOOL_TOKEN.*SCHOOL_APP_ID.*ANTHROPIC_API_KEY.*CLAUDE_CODE_OAUTH_TOKEN/s)
  const path = join(repo.dir, WORKFLOW_PATH)
  expect(parse(readFileSync(path, "utf8")).on.workflow_run.workflows).toEqual(["CI"])
  expect(String(execFileSync("tar", ["-tzf", ".school/school-core.tgz"], { cwd: repo.dir }))).toContain(
    "package/dist/cli/main.js",
  )
  const manifest = execFileSync("tar", ["-xzOf", ".school/school-core.tgz", "package/package.json"], { cwd: repo.dir })
  expect(JSON.parse(String(manifest))).not.toHaveProperty("scripts")
  expect(repo.git("status", "--porcelain", "-uall")).toContain(".school/school-core.tgz")
  repo.write({ [WORKFLOW_PATH]: "# Mine\n" })
  expect((await repo.school(["init", "--github", "--no-baseline"])).code).toBe(0)
  expect(readFileSync(path, "utf8")).toBe("# Mine\n")
})
