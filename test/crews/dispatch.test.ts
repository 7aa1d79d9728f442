import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { DUMPS_CORE, reportsWhenInterrupted } from "../support/agents.ts"
import { crewProject, REPORTS, says } from "../support/crews.ts"
import { makeRepo, scratch, writeFiles } from "../support/repo.ts"
import { SOLVES } from "../support/sample.ts"

const reasons = (route) => route.transitions.map(({ reason }) => reason).join("\n")
const run = async (project) => (await project.json("run")).results[0]
const PARTIAL = "echo half > partial.txt"

describe.concurrent("a crew", () => {
  it("delivers its commit and report, and leaves nothing behind", async () => {
    const commits = `${SOLVES}; git add -A; git commit -qm Mine`
    const project = crewProject({
      crew: `${says("working: on it")}; ${commits}; ${REPORTS}; ${says("done [at=1]: ok")}`,
    })
    // FirstMate resets its worktree to origin, which lacks this.
    project.commit({ "unpushed.txt": "kept\n" })
    const route = await run(project)
    expect(route).toMatchObject({
      state: "accepted",
      crew: { status: "done", fallback_reason: null, teardown_ok: true },
    })
    expect(project.git("diff", "--name-only", "main", "school/issue-1")).toBe("src/f1.js\ntest/f1.txt")
    expect(project.orca.calls()).toContain("--mode local-only --yolo off --backend orca")
    expect([project.orca.worktrees(), project.orca.list("fm/state"), project.orca.list("fm/data")].flat()).toEqual([])
    expect(project.state("crew_runs.json")).toMatchObject([{ issue: "1", status: "done", worktree_present: false }])
    expect(JSON.stringify(project.state("last_run.json"))).toContain(route.crew.crew_id)
    expect(route.envelope.runtime.orca_worktree_id).toMatch(/^[0-9a-f]{16}$/)
    expect(project.git("log", "-p", "school-state")).not.toContain("work trees")
  })

  it("is a scout for a report, and is briefed with the task and where to write it", async () => {
    const project = crewProject({
      issues: { 1: "---\nlabels: research\n---\n# How does it start?\n" },
      crew: `cat > "$SCHOOL_REPORT"; ${says("done: ok")}`,
    })
    project.env.FM_DATA_OVERRIDE = scratch()
    const route = await run(project)
    expect(route).toMatchObject({ state: "accepted", crew: { status: "done" } })
    expect(project.orca.calls()).toContain("--scout")
    const report = readFileSync(join(project.dir, ".git/school", route.envelope.artifact.report_ref), "utf8")
    expect(report).toContain("How does it start?")
    expect(report).toContain(join(project.env.FM_DATA_OVERRIDE, route.crew.crew_id, "report.md"))
  })

  it.each([
    ["writes no report", { crew: `${PARTIAL}; ${says("done: ok")}` }, "crew_failed", "wrote no report"],
    ["gives up", { crew: `${PARTIAL}; ${says("failed: too hard")}` }, "crew_failed", "too hard"],
    ["crashes", { crew: `${PARTIAL}; exit 9` }, "crew_failed", "exited with code 9"],
    [
      "stays blocked",
      { crew: `${PARTIAL}; ${says("blocked: no key")}; sleep 300`, limits: { grace: "200ms" } },
      "blocked",
      "no key",
    ],
    ["runs out of time", { crew: `${PARTIAL}; sleep 300`, limits: { timeout: "4s" } }, "timeout", "within 4s"],
    [
      "writes 100 MB of status",
      { crew: `${PARTIAL}; dd if=/dev/null of="$SCHOOL_STATUS" bs=1000000 seek=100; sleep 300` },
      "crew_failed",
      "status file grew past 8 MB",
    ],
    [
      "has a garbled meta file",
      { crew: `${PARTIAL}; ${says("working: x")}; sleep 300`, fault: "garble-meta" },
      "spawn_failure",
      "meta file is garbled",
    ],
  ])("that %s falls back in the same cycle, and its work is kept", async (_, { fault, ...options }, reason, words) => {
    const project = crewProject(options)
    if (fault) project.orca.set(fault)
    const { json, stderr } = await project.school(["run", "--json"])
    const [route] = json().results
    expect(route).toMatchObject({ state: "accepted", crew: { fallback_reason: reason, teardown_ok: true } })
    expect(stderr.includes("finished and wrote no report")).toBe(words === "wrote no report")
    expect(route.envelope.runtime.dispatcher).toBe("direct-orca")
    expect(reasons(route)).toContain(words)
    expect(project.git("show", `${project.captures()[0]}:partial.txt`)).toBe("half")
    expect(project.git("ls-tree", "school/issue-1", "partial.txt")).toBe("")
    expect(project.orca.worktrees()).toEqual([])
  })

  it.each([
    ["down", "local", "Orca is not ready (not_running"],
    ["at-capacity", "direct-orca", "at capacity"],
    ["deaf", "local", "did not start within"],
  ])("that cannot start (%s) is a spawn failure", async (fault, dispatcher, words) => {
    const project = crewProject({
      firstMate: fault !== "deaf",
      limits: fault === "deaf" ? { start_timeout: "1s" } : {},
    })
    project.orca.set(fault)
    const route = await run(project)
    expect(route).toMatchObject({ state: "accepted", envelope: { runtime: { dispatcher } } })
    expect(route.crew?.fallback_reason).toBe(fault === "deaf" ? undefined : "spawn_failure")
    expect(reasons(route)).toContain(words)
    expect(project.orca.worktrees()).toEqual([])
  })

  it.each([
    ["ends when asked", "trap 'echo last > last.txt; exit' TERM"],
    ["must be killed", "trap 'echo last > last.txt' TERM"],
  ])("that %s is gone before its capture, though Orca will neither stop nor remove it", async (_, trap) => {
    const lingers = `for _ in $(seq 1000); do sleep 0.2; done`
    const project = crewProject({
      firstMate: false,
      direct: `${trap}; echo $$ > "$HOME/agent"; ${says("blocked: no key")}; ${lingers}`,
      limits: { grace: "200ms" },
    })
    for (const fault of ["refuse-stop", "refuse-rm"]) project.orca.set(fault)
    expect(await run(project)).toMatchObject({ state: "accepted" })
    expect(project.git("show", `${project.captures()[0]}:last.txt`)).toBe("last")
    expect(() => process.kill(Number(readFileSync(join(project.home, "agent"), "utf8")), 0)).toThrow("ESRCH")
  })

  it("is delivered though the cache folder was wiped while it worked", async () => {
    const project = crewProject({ firstMate: false, direct: `${SOLVES}; rm -r "$HOME/.cache"; echo Mended` })
    expect(await run(project)).toMatchObject({
      state: "accepted",
      envelope: { runtime: { dispatcher: "direct-orca" } },
    })
  })

  const FILLS = "git -c protocol.file.allow=always submodule -q update --init --recursive"
  const withSubmodule = (line) => {
    const project = crewProject({ firstMate: false, direct: `${SOLVES}; ${line}` })
    const library = makeRepo({ "a.js": "a\n", "b.js": "b\n", ".gitignore": "*.o\n" })
    for (const [outer, inner, path] of [
      [library, makeRepo({ "a.js": "a\n" }), "deep"],
      [project, library, "lib"],
    ]) {
      outer.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", inner.dir, path)
      outer.commit({})
    }
    project.git(...FILLS.split(" ").slice(1))
    return project
  }

  it.each([
    [
      `${FILLS}; cd lib; echo A > a.js; git commit -qam Mine; rm b.js; echo c > deep/c.js`,
      "lib/a.js, lib/b.js, lib/deep/c.js",
    ],
    ["echo A > lib/a.js", "lib/a.js"],
  ])("that edits a submodule is not accepted without those edits, which are kept: %s", async (line, names) => {
    const project = withSubmodule(line)
    const route = await run(project)
    expect(route).toMatchObject({ state: "accepted", envelope: { runtime: { dispatcher: "local" } } })
    expect(reasons(route)).toContain(`inside a submodule, which no commit here can hold: ${names}.`)
    const copies = join(project.dir, /\.git\/school\S+(?=\.)/.exec(reasons(route))[0])
    expect(readFileSync(join(copies, "lib/a.js"), "utf8")).toBe("A\n")
  })

  it("may fill a submodule and build in it", async () => {
    const route = await run(withSubmodule(`grep -q 'submodule update' && ${FILLS} && touch lib/a.js lib/a.o`))
    expect(route).toMatchObject({ state: "accepted", envelope: { runtime: { dispatcher: "direct-orca" } } })
  })

  it("that runs out of time has its cost counted", async () => {
    const agents = [{ name: "claude", preset: "claude", command: ["sh", "-c", reportsWhenInterrupted()] }]
    const config = { agents, budget: { issue_usd: 1 } }
    const route = await run(crewProject({ firstMate: false, limits: { timeout: "4s" }, config }))
    expect(reasons(route)).toMatch(/did not finish within 4s[^]*\$1.50 of \$1.00/)
  })

  it("whose work is too large to commit falls back, and its worktree is kept until a person has mended that", async () => {
    const project = crewProject({ firstMate: false, direct: `${PARTIAL}; ${DUMPS_CORE}` })
    const route = await run(project)
    expect(route).toMatchObject({ state: "accepted", envelope: { runtime: { dispatcher: "local" } } })
    expect(reasons(route)).toMatch(/too large to commit.*core/)
    expect((await project.json("sweep")).swept).toMatchObject([{ result: "kept" }])
    writeFiles(join(project.orca.home, "work trees", project.orca.worktrees()[0]), { core: null })
    expect((await project.json("sweep")).swept).toMatchObject([{ result: "removed" }])
    expect(project.git("show", `${project.captures()[0]}:partial.txt`)).toBe("half")
  })

  it("cannot put its own login in the record by printing it", async () => {
    const project = crewProject({ firstMate: false, direct: 'cat "$HOME/.codex/auth.json" >&2; exit 9' })
    writeFiles(project.home, { ".codex/auth.json": '{"kept":{"access":"q7Zr4mK2pX9vB3nL8wT5yH6d"}}' })
    const said = reasons(await run(project))
    expect(said).toContain('{"kept":')
    expect(said).not.toContain("q7Zr4mK2")
  })

  it("has its changed files formatted", async () => {
    const verify = { commands: ["sh run-tests.sh"], format: ["for f in src/*; do echo tidy >> $f; done"] }
    const project = crewProject({ firstMate: false, config: { verify } })
    expect((await run(project)).envelope.runtime.dispatcher).toBe("direct-orca")
    expect(project.git("grep", "-l", "tidy", "school/issue-1")).toBe("school/issue-1:src/f1.js")
  })

  it("is not used unless crews are enabled", async () => {
    const project = crewProject({ limits: { enabled: false } })
    expect(await run(project)).not.toHaveProperty("crew")
    expect(project.orca.calls()).toBe("")
  })

  it("gives Hermes its bundle as arguments and none of our environment, and records its session", async () => {
    const project = crewProject({ config: { agents: [{ name: "hermes", profile: "coder" }] } })
    const seen = join(project.home, "seen")
    writeFiles(project.orca.home, {
      "bin/hermes": `#!/bin/sh
{ printf '%s\\n' "$@"; env; } > '${seen}'; ${SOLVES}; ${REPORTS}; ${says("done: ok")}; sleep 1
while [ "$1" != --usage-file ]; do shift; done
echo '{"session_id":"s-42","completed":true,"estimated_cost_usd":0.25}' > "$2"`,
    })
    project.write({ ".school/issues/1.md": "# Add `it's!` $(touch pwned)\n" })
    const { json } = await project.school(["run", "--json"], { OURS_ALONE: "1" })
    expect(json().results[0]).toMatchObject({ state: "accepted", envelope: { runtime: { hermes_session_id: "s-42" } } })
    const given = readFileSync(seen, "utf8")
    expect(given).toMatch(/^-p\ncoder\n-z\n/)
    expect(given).toContain("\n-t\nfile,terminal\n")
    expect(given).toContain("Add `it's!` $(touch pwned)")
    expect(given).not.toContain("OURS_ALONE")
  })
})
