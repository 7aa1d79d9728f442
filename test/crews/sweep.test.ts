import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it, vi } from "vitest"
import { crewProject, REPORTS, says } from "../support/crews.ts"
import { sampleProject, SOLVES } from "../support/sample.ts"

const until = (holds) => vi.waitUntil(holds, { timeout: 100_000, interval: 100 })
const WAITS = 'touch "$HOME/began"; for _ in $(seq 1000); do [ -e "$HOME/go" ] && break; sleep 0.2; done'

/** A run whose crew has written its change, and waits to be let go. */
const midway = async () => {
  const project = crewProject({ crew: `${SOLVES}; ${WAITS}; ${REPORTS}; ${says("done: ok")}` })
  const running = project.start(["run", "--json"])
  await until(() => existsSync(join(project.home, "began")))
  const end = (signal) => running.child.kill(signal) && running.done
  const release = () => writeFileSync(join(project.home, "go"), "")
  const sweep = async () => (await project.json("sweep")).swept
  const spawns = () => project.orca.calls().match(/worktree create/g).length
  return { ...project, running, end, release, sweep, spawns }
}

describe.concurrent("after our death", { timeout: 300_000 }, () => {
  it("the crew is on record, a sweep leaves it at work, and the next cycle adopts it", async () => {
    const project = await midway()
    expect(await project.sweep()).toMatchObject([{ result: "running", detail: expect.stringContaining("live runner") }])
    expect((await project.json("run")).results).toEqual([])
    await project.end("SIGKILL")
    expect(project.state("crew_runs.json")).toMatchObject([{ status: "running", worktree_present: true }])
    expect(await project.sweep()).toMatchObject([{ result: "running", detail: expect.stringContaining("adopts") }])
    const next = project.json("run")
    await until(() => !readdirSync(join(project.dir, ".git/school/crews")).some((name) => name.includes("@free")))
    project.release()
    expect((await next).results).toMatchObject([{ state: "accepted", crew: { status: "done", teardown_ok: true } }])
    expect(project.spawns()).toBe(1)
  })

  it("a crew that has finished is swept, and its work is still delivered", async () => {
    const project = await midway()
    await project.end("SIGKILL")
    project.release()
    await until(() => project.orca.list("fm/state").some((name) => name.endsWith(".status")))
    expect(await project.sweep()).toMatchObject([{ result: "removed" }])
    expect(project.orca.worktrees()).toEqual([])
    expect((await project.json("run")).results).toMatchObject([{ state: "accepted", crew: { status: "done" } }])
    expect(project.spawns()).toBe(1)
  })

  it("a cancelled route's crew is captured and swept", async () => {
    const project = await midway()
    await project.end("SIGKILL")
    await project.json("cancel", "1")
    expect(await project.sweep()).toMatchObject([{ result: "removed" }])
    expect(project.git("show", `${project.captures()[0]}:src/f1.js`)).toBe("export {}")
    expect([project.orca.worktrees(), await project.sweep()]).toEqual([[], []])
    expect(project.state("crew_runs.json")).toMatchObject([{ status: "failed", worktree_present: false }])
  })

  it("a missing sidecar keeps the record and warns, and no second crew starts until the first is overdue", async () => {
    const project = await midway()
    const pending = join(project.dir, ".git/school/pending/journal")
    await until(() => readdirSync(pending).some((name) => readFileSync(join(pending, name)).includes('"Started"')))
    await project.end("SIGKILL")
    rmSync(join(project.dir, ".git/school/crews"), { recursive: true })
    project.release()
    expect(await project.sweep()).toMatchObject([{ result: "kept", detail: expect.stringContaining("no sidecar") }])
    expect((await project.school(["run"])).stderr).toContain("no sidecar")
    expect([project.state("crew_runs.json")[0].status, project.spawns()]).toEqual(["running", 1])
    project.reconfigure({ crew: { timeout: "1ms", start_timeout: "1ms" } }, SOLVES)
    expect((await project.json("run")).results).toMatchObject([{ state: "accepted", attempt: 1 }])
    expect(project.state("crew_runs.json")[0]).toMatchObject({ worktree_present: true })
  })

  it("a cancelled route's local workspace is captured and freed", async () => {
    const project = sampleProject()
    const began = join(project.home, "began")
    project.reconfigure({}, `${SOLVES}; touch '${began}'; sleep 300`)
    const running = project.start(["run"])
    await until(() => existsSync(began))
    running.child.kill("SIGKILL")
    await running.done
    await project.json("cancel", "1")
    const [{ dispatch, result }] = (await project.json("sweep")).swept
    expect([result, project.git("show", `refs/school/captures/${dispatch}:src/f1.js`)]).toEqual([
      "removed",
      "export {}",
    ])
    expect((await project.school(["sweep"])).stdout).toBe("Nothing to sweep.\n")
  })

  it("a signal stops the crew, and keeps its work", async () => {
    const project = await midway()
    expect((await project.end("SIGTERM")).code).toBe(143)
    expect(project.git("show", `${project.captures()[0]}:src/f1.js`)).toBe("export {}")
    expect(project.orca.worktrees()).toEqual([])
  })

  it("a refused teardown keeps the record and warns, and the next spawn sweeps it", async () => {
    const project = crewProject({ crew: `${SOLVES}; ${REPORTS}` })
    project.orca.set("refuse-rm")
    const first = await project.school(["run", "--json"])
    expect(first.json().results).toMatchObject([{ state: "accepted", crew: { status: "done", teardown_ok: false } }])
    expect(first.stderr).toContain("was not torn down")
    expect(project.state("crew_runs.json")).toMatchObject([{ worktree_present: true }])
    expect((await project.json("sweep")).swept).toMatchObject([
      { result: "kept", detail: expect.stringMatching(/locked.*Mend that in Orca/) },
    ])
    project.orca.set("refuse-rm", false)
    project.write({ ".school/issues/2.md": "# Add another\n" })
    await project.json("run")
    expect(project.orca.worktrees()).toEqual([])
    expect(project.state("crew_runs.json")).toMatchObject(Array(2).fill({ status: "done", worktree_present: false }))
  })
})
