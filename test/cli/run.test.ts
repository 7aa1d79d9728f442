import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as S from "effect/Schema"
import { expect, test, vi } from "vitest"
import { Envelope } from "../../src/domain/envelope.ts"
import { addRemote, scratch } from "../support/repo.ts"
import { sampleProject, SOLVES, WRITES_SOURCE, WRITES_TEST } from "../support/sample.ts"

const states = ({ results }) => results.map(({ issue, state }) => `${issue} ${state}`)
const appears = (path) => vi.waitFor(() => expect(existsSync(path)).toBe(true), { timeout: 60_000 })

test("an issue becomes a branch with its envelope, and the user's checkout is untouched", async () => {
  const repo = sampleProject()
  repo.write({ "staged.txt": "staged", "src/first.js": "edited" })
  repo.git("add", "staged.txt")
  const checkout = () => [
    ...["index", "config", "HEAD"].map((name) => readFileSync(join(repo.dir, ".git", name))),
    repo.git("rev-parse", "main"),
    repo.git("--no-optional-locks", "status", "--short"),
  ]
  const before = checkout()
  const { results, cycle_session_id } = await repo.json("run")
  expect(S.decodeUnknownSync(Envelope, { onExcessProperty: "error" })(results[0].envelope)).toMatchObject({
    runtime: { cycle_session_id },
    artifact: { branch: "school/issue-1", commit: repo.git("rev-parse", "school/issue-1") },
    verification: { project_gate: "pass" },
    judgment: { accepted: true },
  })
  expect(repo.git("diff", "--name-only", "main", "school/issue-1")).toBe("src/f1.js\ntest/f1.txt")
  expect(checkout()).toEqual(before)
  const state = repo.git("rev-parse", "school-state")
  expect((await repo.json("run")).results).toEqual([])
  expect(repo.git("rev-parse", "school-state")).toBe(state)
  expect([await repo.json("explain", "route-1"), (await repo.json("status")).routes[0]]).toEqual([
    results[0],
    results[0],
  ])
})

test("an agent that says it is done while the tests fail is retried, and then fails", async () => {
  const repo = sampleProject({
    agent: `${WRITES_TEST}; echo "done: all green" > "$SCHOOL_STATUS"`,
    config: { repairs: 0 },
  })
  expect([states(await repo.json("run")), states(await repo.json("run")), states(await repo.json("run"))]).toEqual([
    ["1 retry"],
    ["1 failed"],
    [],
  ])
  expect(repo.git("branch", "--list", "school/*")).toBe("")
})

test("nothing stored or printed holds a secret, a home path, the prompt or the report", async () => {
  const token = `ghp_${"Zq7Xk2Lm9P".repeat(4)}`
  const leak = `${token} $MY_LOGIN /home/someone/code`
  const repo = sampleProject({ issues: { 1: `# Rotate ${token}\n\nPRIVATE-PROMPT`, 2: "# Ask" } })
  const line = `if [ $SCHOOL_ISSUE = 2 ]; then echo "needs-decision: ${leak}" > "$SCHOOL_STATUS"; fi; ${SOLVES}; echo "WHOLE-REPORT ${leak}" > "$SCHOOL_REPORT"`
  repo.reconfigure({ agents: [{ name: "mine", command: ["sh", "-c", line], env: ["MY_LOGIN"] }] })
  const run = await repo.school(["run", "--json"], { MY_LOGIN: "shapelessLogin" })
  expect(states(run.json())).toEqual(["1 accepted", "2 blocked"])
  const everything = [
    run.stdout,
    run.stderr,
    JSON.stringify(await repo.json("status")),
    repo.git("log", "-p", "school-state"),
    repo.git("log", "school/issue-1"),
  ].join("\n")
  for (const planted of [token, "shapelessLogin", "someone", repo.home, repo.dir, "PRIVATE-PROMPT", "WHOLE-REPORT"])
    expect(everything).not.toContain(planted)
})

test("an outage is stored without the checkout's path, wherever that is", async () => {
  const repo = sampleProject()
  repo.write({ ".git/school/runs": "not a folder" })
  expect(states(await repo.json("run"))).toEqual(["1 retry"])
  const stored = repo.git("log", "-p", "school-state")
  expect(stored).toContain("[repo]/.git/school/runs")
  expect(stored).not.toContain(repo.dir)
})

test("a title is only ever text, and a 150 kB issue reaches the agent whole", async () => {
  const [marker, seen] = [join(scratch(), "ran"), join(scratch(), "brief")]
  const title = "-x `touch $M` $(touch $M) @everyone Fixes #3 日本語"
  const body = `${"word ".repeat(30_000)}THE-END`
  const repo = sampleProject({
    agent: `cat > ${seen}; ${SOLVES}`,
    issues: { "-a b": `# ${title}\n\n${body}` },
    branch: "tronc-é",
  })
  const [route] = (await repo.school(["run", "--json"], { M: marker })).json().results
  expect([route.title, route.state, existsSync(marker)]).toEqual([title, "accepted", false])
  expect(readFileSync(seen, "utf8")).toContain(body)
})

test("a question waits for its answer, and a draft for its approval", async () => {
  const repo = sampleProject({
    agent: `if grep -q "Use blue" "$SCHOOL_BRIEF"; then ${WRITES_SOURCE}; else echo "needs-decision: Which colour?" > "$SCHOOL_STATUS"; fi`,
  })
  await repo.json("run")
  expect((await repo.school(["status"])).stdout).toContain("Which colour?")
  await repo.json("fix", "1", "Use blue")
  expect((await repo.json("run")).results[0]).toMatchObject({
    state: "blocked",
    gate: { needs_human: true },
    envelope: { artifact: { branch: "school/draft/issue-1" } },
  })
  expect((await repo.json("approve", "1")).state).toBe("accepted")
  expect(repo.git("branch", "--list", "school/*").trim()).toBe("school/issue-1")
  expect((await repo.json("reject", "1", "Not now")).state).toBe("failed")
  expect((await repo.json("retry", "1")).envelope.route_id).toBe("route-1+2")
})

test("a merge closes the route and frees what depends on it; a conflict is repaired", async () => {
  const agent = `${SOLVES}; echo "$SCHOOL_ISSUE" > src/last.js`
  const repo = sampleProject({ agent, issues: { 1: "# One", 2: "# Two", 3: "---\ndepends_on: 1\n---\n# Three" } })
  expect(states(await repo.json("run"))).toEqual(["1 accepted", "2 accepted"])
  const offered = repo.git("rev-parse", "school/issue-2")
  repo.git("merge", "-q", "--squash", "school/issue-1")
  repo.git("commit", "-qm", "Squash one")
  expect(states(await repo.json("run"))).toEqual(["1 closed", "2 accepted", "3 accepted"])
  expect(repo.git("log", "-1", "--format=%P", "school/issue-2")).toBe(`${offered} ${repo.git("rev-parse", "main")}`)
  expect((await repo.json("run")).results).toEqual([])
})

test.each(["SIGINT", "SIGTERM", "SIGKILL"])(
  "after %s the agent's work so far is kept, and the next cycle builds on it",
  async (signal) => {
    const began = join(scratch(), "began")
    const repo = sampleProject({
      agent: `if [ -f src/f1.js ]; then ${WRITES_TEST}; else ${WRITES_SOURCE}; touch ${began}; sleep 300; fi`,
    })
    const { child, done } = repo.start(["run"])
    await appears(began)
    child.kill(signal)
    expect((await done).code).toBe({ SIGINT: 130, SIGTERM: 143, SIGKILL: null }[signal])
    expect((await repo.json("run")).results).toMatchObject([{ state: "accepted", attempt: 1 }])
  },
)

test("cancel stops a running agent, and nothing is published", async () => {
  const began = join(scratch(), "began")
  const repo = sampleProject({ agent: `${SOLVES}; touch ${began}; sleep 300` })
  const { done } = repo.start(["run"])
  await appears(began)
  expect((await repo.json("cancel", "1")).state).toBe("failed")
  expect([(await done).code, repo.git("branch", "--list", "school/*")]).toEqual([0, ""])
  expect(repo.git("for-each-ref", "refs/school/captures")).toContain("captures/1.1.")
})

test("the plan's workers, each in its own clone, finish the issues between them", async () => {
  const repo = sampleProject({ issues: { 1: "# One", 2: "# Two" }, config: { remote: "origin" } })
  repo.git("add", ".school")
  repo.git("commit", "-qm", "Add issues")
  const remote = addRemote(repo)
  const { include } = (await repo.json("plan")).matrix
  expect(remote.git("branch", "--list", "school*")).toBe("")
  const share = (worker) =>
    [
      "--issue",
      worker.issue,
      "--crews",
      worker.crews,
      "--budget-usd",
      worker.budget_usd,
      "--budget-minutes",
      worker.budget_minutes,
    ].map(String)
  const runs = await Promise.all(include.map((worker) => remote.clone().school(["run", "--json", ...share(worker)])))
  expect(runs.map((run) => states(run.json()))).toEqual([["1 accepted"], ["2 accepted"]])
  expect((await repo.json("plan")).matrix.include).toEqual([])
})

test("watching takes an issue that is written later, and ends at --max", async () => {
  const repo = sampleProject()
  const { out, done } = repo.start(["run", "--watch", "--interval", "100ms", "--max", "2", "--json"])
  await vi.waitFor(() => expect(out.stderr).toContain("school/issue-1"), { timeout: 60_000 })
  repo.write({ ".school/issues/2.md": "# Later" })
  expect(states((await done).json())).toEqual(["1 accepted", "2 accepted"])
})
