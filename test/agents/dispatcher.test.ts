import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { describe, expect, it, vi } from "vitest"
import { makeLocalDispatcher } from "../../src/layers/dispatchers/local.ts"
import { scriptedAgents } from "../../src/layers/test/agents.ts"
import { Unavailable } from "../../src/services/errors.ts"
import { LocalStore } from "../../src/services/local-store.ts"
import { Workspaces } from "../../src/services/workspaces.ts"
import { piSpends, reportsWhenInterrupted, runLive, sh } from "../support/agents.ts"
import { ISSUE, orderAt } from "../support/order.ts"
import { makeRepo, scratch, writeFiles } from "../support/repo.ts"

const dispatching = (order) => Effect.flatMap(makeLocalDispatcher, (local) => local.dispatch(order, () => Effect.void))
const recovering = (order) => Effect.flatMap(makeLocalDispatcher, (local) => local.recover(order, "adopt"))

const stoppingAt = (file, order) =>
  Effect.flatMap(Effect.fork(dispatching(order)), (fiber) =>
    Effect.zipRight(
      Effect.promise(() => vi.waitUntil(() => existsSync(file), { timeout: 60_000 })),
      Fiber.interrupt(fiber),
    ),
  )

const stage = (command, { agent = {}, config = {}, env = {}, order = {}, files } = {}) => {
  const repo = makeRepo(files)
  const ordered = orderAt(repo.git("rev-parse", "HEAD"), order)
  const agents = [{ name: "mine", command: typeof command === "string" ? sh(command) : command, ...agent }]
  const run = (effect) => runLive(repo, { config: { agents, ...config }, env }, effect)
  return {
    repo,
    run,
    order: ordered,
    dispatch: () => run(dispatching(ordered)),
    recover: () => run(recovering(ordered)),
    show: ({ commit }, path) => repo.git("show", `${commit}:${path}`),
    stored: (name) => readFileSync(join(repo.dir, ".git/school/runs/d1", name), "utf8"),
  }
}

describe("a custom agent", () => {
  it("gets a 150 KB issue on its input and in a file, and only the variables that it may see", async () => {
    const { dispatch, show, stored } = stage(
      'cat > input; cp "$SCHOOL_BRIEF" brief; env > env; echo "I used $MY_KEY"',
      {
        agent: { env: ["MY_KEY", "GITHUB_TOKEN", "ALIAS"] },
        config: { tracker: "github" },
        env: { MY_KEY: "my-own-key-1", GITHUB_TOKEN: "tracker-token", ALIAS: "tracker-token", OTHER: "unnamed" },
        order: { issue: { ...ISSUE, body: `${"$(x) 日本語\n".repeat(12_000)}THE END` } },
      },
    )
    const delivery = await dispatch()
    expect(delivery).toMatchObject({ ending: "done", reportRef: "runs/d1/report.md" })
    expect(show(delivery, "input")).toContain("THE END")
    expect(show(delivery, "brief")).toBe(show(delivery, "input"))
    expect(show(delivery, "env").split("\n")).toEqual(
      expect.arrayContaining(["SCHOOL_ISSUE=7", "SCHOOL_ATTEMPT=1", "MY_KEY=my-own-key-1"]),
    )
    expect(show(delivery, "env")).not.toMatch(/tracker-token|unnamed/)
    expect([stored("report.md"), stored("agent.log")]).toEqual(Array(2).fill("I used [redacted]\n"))
  })

  it.each([
    ['printf "needs-decision: which one?" >> "$SCHOOL_STATUS"', { ending: "question", note: "which one?" }],
    ['echo "failed [at=1]: too hard" >> "$SCHOOL_STATUS"', { ending: "failed", note: "too hard" }],
    [
      'echo "done: really" >> "$SCHOOL_STATUS"; echo oops >&2; exit 1',
      { ending: "failed", note: "mine exited with code 1: oops" },
    ],
    ['echo "failed: some test"', { ending: "done" }],
    ['echo "expected status 401, ECONNREFUSED" >&2; exit 1', { ending: "failed" }],
    ['echo "not ok 3 - refuses an invalid API key" >&2; exit 1', { ending: "failed" }],
    ["kill -9 $$", { ending: "failed", note: "mine was killed by SIGKILL." }],
    ['echo "Usage limit reached. Try again in 2h." >&2; exit 1', { ending: "outage", retry_at: expect.any(String) }],
    [`node -e 'throw new Error("no model")'`, { ending: "failed", note: "mine exited with code 1: Error: no model" }],
    ["grep -q 'Sums are wrong' /dev/stdin", { ending: "done" }],
    ['test "$(git rev-parse main)" = "$(git rev-parse HEAD)"', { ending: "done" }],
    ["exit 75", { ending: "outage" }],
    ["no-such-program", { ending: "outage" }],
    ['mkfifo "$SCHOOL_STATUS"; ln -s /etc/passwd "$SCHOOL_REPORT"', { ending: "done", reportRef: null }],
  ])("that runs %j ends as it should, and its work is kept", async (line, ending) => {
    const { dispatch, show } = stage(`echo work > new; ${line}`)
    const delivery = await dispatch()
    expect(delivery).toMatchObject(ending)
    expect(show(delivery, "new")).toBe("work")
  })

  it("times out, unless the machine slept meanwhile", async () => {
    expect(await stage("sleep 300", { agent: { timeout: "300ms" } }).dispatch()).toMatchObject({ ending: "timeout" })
    const began = join(scratch(), "began")
    const asleep = stage(`touch ${began}; sleep 300`, { agent: { timeout: "4s" } }).dispatch()
    await vi.waitUntil(() => existsSync(began), { timeout: 60_000 })
    vi.setSystemTime(Date.now() + 3_600_000)
    expect(await asleep.finally(() => vi.useRealTimers())).toMatchObject({
      ending: "outage",
      note: expect.stringContaining("asleep"),
    })
  })

  it.each([[["no-such-agent"]], [["node", "no-such-agent.js"]]])(
    "that is not there, as %j, is an outage",
    async (command) =>
      expect(await stage(command).dispatch()).toMatchObject({
        ending: "outage",
        commit: null,
        note: expect.stringContaining("no-such-agent"),
      }),
  )

  it.each([[["./my-agent"]], [sh("./my-agent")], [["sh", "my-agent"]]])(
    "runs as %j from a file that is not committed",
    async (command) => {
      const { repo, dispatch } = stage(command)
      repo.write({ "my-agent": "#!/bin/sh\necho work > new\n" })
      expect(repo.git("diff", "--name-only", "main", (await dispatch()).commit)).toBe("new")
    },
  )

  it("may flood its output, status and report", async () => {
    const flood = "yes working: on and on | head -c 20000000"
    const { dispatch, stored } = stage(
      `${flood}; head -c 20000000 /dev/zero; ${flood} | tee "$SCHOOL_REPORT" > "$SCHOOL_STATUS"; printf "\\nfailed: last word\\n" | tee -a "$SCHOOL_STATUS"`,
    )
    expect(await dispatch()).toMatchObject({ ending: "failed", note: "last word" })
    expect(stored("agent.log").length).toBeLessThan(1_100_000)
    expect(stored("agent.log")).toMatch(/^\[earlier output was dropped][^]*last word\n$/)
    expect(stored("report.md").slice(-80)).toContain("cut here: it had 20000000 bytes")
  })

  it("keeps the start of a long report that is all one line", async () => {
    const { dispatch, stored } = stage(`yes word | head -c 2000000 | tr '\\n' ' ' > "$SCHOOL_REPORT"`)
    await dispatch()
    expect(stored("report.md").split("word ")).toHaveLength(200_001)
  })

  it("has its output cut like a report, where it stands for one", async () => {
    const { dispatch, stored } = stage("head -c 1500000 /dev/zero | tr '\\0' x")
    await dispatch()
    expect(stored("report.md").slice(0, 60)).toContain("cut here: it had 1500000 characters")
    expect(stored("report.md").length).toBeLessThan(1_000_100)
  })
})

describe("the local dispatcher", () => {
  it("formats the files that the agent changed, and no others", async () => {
    const format = ['for f in *.txt; do tr a-z A-Z < "$f" > tmp; mv tmp "$f"; done']
    const { dispatch, show } = stage("echo new > mine.txt", {
      config: { verify: { format } },
      files: { "old.txt": "old\n" },
    })
    const delivery = await dispatch()
    expect([show(delivery, "mine.txt"), show(delivery, "old.txt")]).toEqual(["NEW", "old"])
  })

  it("keeps the agent's own text if the formatter fails", async () => {
    const { dispatch, show } = stage("echo new > mine.txt", {
      config: { verify: { format: [": > mine.txt; exit 1"] } },
    })
    expect(show(await dispatch(), "mine.txt")).toBe("new")
  })

  it("tells the agent that the setup failed, and runs it all the same", async () => {
    const { dispatch, show } = stage("cat > brief", {
      config: { verify: { setup: ["echo broken $((6 * 7)); exit 1"] } },
    })
    expect(show(await dispatch(), "brief")).toContain("broken 42")
  })

  const withSubmodule = (line) => {
    const { repo, run } = stage(`cat > brief; ${line}`)
    const library = makeRepo({ "a.js": "a\n", "b.js": "b\n", ".gitignore": "*.o\n" })
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library.dir, "lib")
    const order = orderAt(repo.commit({}))
    return { repo, dispatch: () => run(dispatching(order)), recover: () => run(recovering(order)) }
  }

  it("asks a person about edits inside a submodule, and keeps a copy", async () => {
    const { repo, dispatch, recover } = withSubmodule(
      "echo A > lib/a.js; rm lib/b.js; mkdir lib/t; echo c > lib/t/c.js",
    )
    const delivery = await dispatch()
    expect(delivery.ending).toBe("question")
    expect(delivery.note).toMatch(/3 files inside a submodule.*: lib\/a.js, lib\/b.js, lib\/t\/c.js\./)
    expect(readFileSync(join(repo.dir, /\.git\/school\S+(?=\.)/.exec(delivery.note)[0], "lib/a.js"), "utf8")).toBe(
      "A\n",
    )
    expect(repo.git("show", `${delivery.commit}:brief`)).toMatch(/is="submodules">\nlib\n/)
    expect(await recover()).toEqual(delivery)
  })

  it.each(["echo a > lib/a.js; touch lib/b.js lib/a.o; mkdir lib/__pycache__ lib/empty", "rm -r lib"])(
    "finds no edit inside a submodule after %j",
    async (line) => expect(await withSubmodule(line).dispatch()).toMatchObject({ ending: "done" }),
  )

  it("delivers no commit for a report", async () => {
    const { dispatch, stored } = stage('echo x > new; echo Answer > "$SCHOOL_REPORT"; echo chatter', {
      order: { deliverable: "report" },
    })
    expect(await dispatch()).toMatchObject({ ending: "done", commit: null })
    expect(stored("report.md")).toBe("Answer\n")
  })

  it("takes a preset's last message as its report and its status", async () => {
    const { repo, order, stored } = stage("false")
    const agents = scriptedAgents(() => ({ answer: "I tried 1 + 1.\n\nneeds-decision: cannot reproduce" }))
    const delivery = await runLive(
      repo,
      { agents },
      dispatching({ ...order, dispatch: { ...order.dispatch, agent: "claude" } }),
    )
    expect(delivery).toMatchObject({ ending: "question", note: "cannot reproduce", commit: null })
    expect(stored("report.md")).toContain("I tried 1 + 1.")
  })
})

describe("recovery", () => {
  it("finds nothing if nothing began", async () =>
    expect(await stage("false").recover()).toMatchObject({ ending: "interrupted", commit: null }))

  it("delivers captured work again, unchanged", async () => {
    const { dispatch, recover } = stage("echo work > new; echo Report")
    const delivery = await dispatch()
    expect(await recover()).toEqual(delivery)
  })

  const full = new Unavailable({ service: "disk", problem: "The disk is full.", fix: "" })
  it.each([
    ["capture", Workspaces, (live) => ({ ...live, capture: () => full })],
    [
      "report",
      LocalStore,
      (live) => ({ ...live, write: (ref, text) => (ref.endsWith("report.md") ? full : live.write(ref, text)) }),
    ],
  ])("delivers finished work whose %s met a full disk", async (_, service, failing) => {
    const { run, order, recover, show, stored } = stage('echo work > new; echo Report > "$SCHOOL_REPORT"')
    await expect(run(Effect.updateService(dispatching(order), service, failing))).rejects.toThrow("The disk is full.")
    const delivery = await recover()
    expect([delivery.ending, show(delivery, "new"), stored("report.md")]).toEqual(["done", "work", "Report\n"])
  })

  it.each(["workspaces", "workspaces/1/checkout"])(
    "runs finished work again if %s vanished before its capture",
    async (path) => {
      const { repo, run, order, recover } = stage("echo work > new")
      const failing = Effect.updateService(dispatching(order), Workspaces, (live) => ({ ...live, capture: () => full }))
      await expect(run(failing)).rejects.toThrow("The disk is full.")
      rmSync(join(readFileSync(join(repo.dir, ".git/school/cache-path"), "utf8"), path), { recursive: true })
      expect(await recover()).toMatchObject({ ending: "interrupted", commit: null })
    },
  )

  it("keeps a login's token out of the words of an agent that was stopped", async () => {
    const [began, token] = [join(scratch(), "began"), "Zq81mLx0Vb72nRw4Tc9d"]
    const { repo, run, order, recover } = stage(`echo "failed: ${token}" > "$SCHOOL_STATUS"; touch ${began}; sleep 300`)
    writeFiles(repo.home, { ".codex/auth.json": JSON.stringify({ access_token: token }) })
    await run(stoppingAt(began, order))
    expect(await recover()).toMatchObject({ ending: "failed", note: "[redacted]" })
  })

  it("does not run again an agent that finished with no change", async () => {
    const { dispatch, recover } = stage("true")
    await dispatch()
    expect(await recover()).toMatchObject({ ending: "done", commit: null })
  })

  it.each([
    ["working: half way", "interrupted"],
    ["done: all of it", "done"],
  ])("keeps the work of an agent that was stopped after %j", async (line, ending) => {
    const began = join(scratch(), "began")
    const { run, order, recover, show } = stage(
      `echo work > new; echo "${line}" > "$SCHOOL_STATUS"; touch ${began}; sleep 300`,
    )
    await run(stoppingAt(began, order))
    const delivery = await recover()
    expect([delivery.ending, show(delivery, "new")]).toEqual([ending, "work"])
    expect(delivery.usage.ms).toBeGreaterThan(0)
  })
})

describe("a preset's CLI", () => {
  const standIn = (name, script, more = {}) => {
    const bin = scratch()
    writeFiles(bin, { [name]: `#!/bin/sh\n${script}\n` })
    return stage(undefined, { agent: { preset: name }, env: { PATH: `${bin}:${process.env.PATH}` }, ...more })
  }

  it("is stopped if it retries for ever", async () => {
    const { dispatch } = standIn(
      "codex",
      `while :; do echo '{"type":"error","message":"Reconnecting..."}'; sleep 0.02; done`,
    )
    expect(await dispatch()).toMatchObject({
      ending: "outage",
      note: "mine could not reach its model: Reconnecting...",
    })
  })

  it("cannot put its login in the record with the sandbox off, where it reads the user's own", async () => {
    const home = scratch()
    writeFiles(home, { "auth.json": '{"kept":{"access":"q7Zr4mK2pX9vB3nL8wT5yH6d"}}' })
    const command = sh('cat "$CODEX_HOME/auth.json" >&2; exit 9')
    const { dispatch, stored } = stage(command, { agent: { preset: "codex" }, env: { CODEX_HOME: home } })
    expect((await dispatch()).note + stored("agent.log")).toMatch(/^[^{]*(?:{"kept":{"access":"\[redacted]"}}\s*){2}$/)
  })

  it("has ended before its work is captured, when we are stopped", async () => {
    const began = join(scratch(), "began")
    const script = `trap 'sleep 0.3; echo last > new; exit' TERM; echo first > new; touch ${began}; sleep 300 & wait`
    const { run, order, recover, show } = standIn("codex", script)
    await run(stoppingAt(began, order))
    expect(show(await recover(), "new")).toBe("last")
  })

  it.each([
    ["claude", (began) => reportsWhenInterrupted(`touch ${began}`)],
    ["pi", (began) => `${piSpends(1.5)}; touch ${began}; sleep 300`],
  ])("%s has its cost counted when we are stopped, and when its time is up", async (name, script) => {
    const began = join(scratch(), "began")
    const { run, order, recover } = standIn(name, script(began))
    await run(stoppingAt(began, order))
    expect(await recover()).toMatchObject({ ending: "interrupted", usage: { usd: 1.5 } })
    const late = standIn(name, script(began), { agent: { preset: name, timeout: "2s" } })
    expect(await late.dispatch()).toMatchObject({ ending: "timeout", usage: { usd: 1.5 } })
  })

  it("Hermes gets a long brief from a file, only the skills that it has, and gives its session and cost", async () => {
    const result = '{"completed":true,"session_id":"20270104_ab","estimated_cost_usd":0.5}'
    const script = `echo "$*" > args; cp "$(echo "$4" | sed 's/.*the file \\(.*\\)\\. It is long.*/\\1/')" brief; echo '${result}' > "$6"; echo Finished`
    const { repo, run, order, show } = standIn("hermes", script, {
      order: { issue: { ...ISSUE, body: `${"x".repeat(150_000)} THE END` } },
    })
    writeFiles(repo.home, { ".hermes/profiles/coder/skills/dev/tdd/SKILL.md": "" })
    const capability = { ...order.capability, profile: "coder", skills: ["tdd", "ours"] }
    const delivery = await run(dispatching({ ...order, capability }))
    expect(delivery).toMatchObject({
      ending: "done",
      usage: { usd: 0.5 },
      runtime: { hermes_session_id: "20270104_ab" },
    })
    expect(show(delivery, "args")).toMatch(/^-p coder -z .* -t file,terminal -s tdd$/)
    expect(show(delivery, "brief")).toContain("THE END")
  })
})
