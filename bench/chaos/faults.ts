import { execFile, spawn } from "node:child_process"
import { once } from "node:events"
import { appendFileSync, existsSync, renameSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"
import { addRemote, CLI, scratch, writeFiles } from "../../test/support/repo.ts"
import { acceptedIn, makeProject, pendingFiles } from "./project.ts"

const HOUR = 3_600_000
const SMALL_DISK_BYTES = 32 << 20
const here = (name) => fileURLToPath(new URL(name, import.meta.url))

/** Makes the agent or the judges wait, once they are reached, until `resume`. */
const holdAt = (project, who) => {
  const [reached, go] = ["reached", "go"].map((name) => join(project.folder, name))
  project.hook(who, `touch ${reached}; until [ -f ${go} ]; do sleep 0.1; done`)
  return {
    reached: async (ended) => {
      let over = false
      void ended.then(() => (over = true))
      while (!existsSync(reached) && !over) await sleep(50)
    },
    resume: () => writeFiles(project.folder, { go: "" }),
  }
}

const outcome = async (project, reader, ...runs) => ({
  said: runs.map(({ stdout, stderr }) => stdout + stderr).join(""),
  accepted: await acceptedIn(reader),
  ...project.runs(),
})

const fullDisk = (moment) => async () => {
  const disk = scratch()
  const mount = ["--dev-bind", "/", "/", "--size", String(SMALL_DISK_BYTES), "--tmpfs", disk]
  const node = [process.execPath, "--import", createRequire(import.meta.url).resolve("tsx"), here("full-disk.ts")]
  const { stdout } = await promisify(execFile)("bwrap", [...mount, "--setenv", "TMPDIR", disk, ...node, moment])
  return JSON.parse(stdout)
}

const tornLine = async () => {
  const project = makeProject(1)
  const hold = holdAt(project, "judge")
  const { child, done } = project.repo.start(["run"])
  await hold.reached(done)
  child.kill("SIGKILL")
  await done
  hold.resume()
  appendFileSync(pendingFiles(project.repo)[0], '\n{"id":"0a1b2c","after":"3d4e5f","issue":"i1","events":[{"ty')
  return outcome(project, project.repo, await project.repo.school(["run"]))
}

const staleLock = async () => {
  const project = makeProject(1)
  const locks = ["index", "refs/heads/school-state", "refs/heads/school/issue-i1"]
  project.repo.write(Object.fromEntries(locks.map((name) => [`.git/${name}.lock`, ""])))
  return outcome(project, project.repo, await project.repo.school(["run"]))
}

const remoteAway = async () => {
  const project = makeProject(1, { remote: "origin" })
  const remote = addRemote(project.repo)
  const hold = holdAt(project, "agent")
  const { done } = project.repo.start(["run"])
  await hold.reached(done)
  renameSync(remote.dir, `${remote.dir}.away`)
  hold.resume()
  const during = await done
  renameSync(`${remote.dir}.away`, remote.dir)
  await project.repo.school(["run"])
  return outcome(project, remote.clone(), during)
}

/** A runner whose pids mean nothing to ours, as on another machine, with its clock off. */
const startAfar = (repo, offMs) => {
  const apart = ["--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--die-with-parent"]
  const child = spawn("bwrap", [...apart, process.execPath, "--import", here("clock-off.mjs"), CLI, "run"], {
    cwd: repo.dir,
    env: { ...repo.env, CLOCK_OFF_MS: String(offMs) },
    stdio: "ignore",
  })
  return { child, done: once(child, "close") }
}

const clockOff = (offMs, dies) => async () => {
  const project = makeProject(1, { remote: "origin", sandbox: "off", lease: dies ? "4s" : "30s" })
  const remote = addRemote(project.repo)
  const hold = holdAt(project, "judge")
  const afar = startAfar(remote.clone(), offMs)
  await hold.reached(afar.done)
  if (dies) {
    afar.child.kill("SIGKILL")
    await afar.done
    hold.resume()
  }
  const ours = await project.repo.school(["run"])
  hold.resume()
  await afar.done
  return outcome(project, remote.clone(), ours)
}

/** After each, the one issue must be accepted, no work done twice, and the user told `says`. */
export const FAULTS = [
  { name: "a disk that is full at the start", run: fullDisk("start"), says: /The disk is full/ },
  { name: "a disk that fills under the agent", run: fullDisk("agent"), says: /The disk is full/ },
  { name: "a disk that fills under the judges", run: fullDisk("judge"), says: /The disk is full/ },
  { name: "a torn last journal line", run: tornLine, says: /had a torn line/ },
  { name: "stale git locks", run: staleLock, says: /a stale lock/ },
  { name: "a remote that is away", run: remoteAway, says: /Could not .* the remote origin/ },
  { name: "a live runner whose clock is an hour behind", run: clockOff(-HOUR, false), says: /60 minutes behind/ },
  { name: "a dead runner whose clock was an hour ahead", run: clockOff(HOUR, true), says: /60 minutes ahead/ },
]

/** Injects one fault, and says whether all went as it must. */
export const inject = async ({ run, says }) => {
  const { said, ...counts } = await run()
  const message = said.split("\n").find((line) => says.test(line))
  const doneOnce = counts.fromScratch === 1 && counts.dispatches === 1
  return { held: counts.accepted === 1 && doneOnce && message !== undefined, counts, message: message ?? said }
}
