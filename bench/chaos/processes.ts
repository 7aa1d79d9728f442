import { readdirSync, readFileSync, readlinkSync } from "node:fs"
import { dirname } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { parseSegments } from "../../src/domain/state/segments.ts"
import { readIfPresent } from "../../src/layers/files.ts"
import { addRemote } from "../../test/support/repo.ts"
import { diceOf } from "./dice.ts"
import { acceptedIn, makeProject, pendingFiles } from "./project.ts"

const LAST_ROUNDS = 5
const LINGER_MS = 10_000

/** Processes whose folder, arguments or environment lie under `root`. */
const processesUnder = (root) =>
  readdirSync("/proc").filter((pid) => {
    try {
      const seen = [
        readlinkSync(`/proc/${pid}/cwd`),
        ...["cmdline", "environ"].map((name) => readFileSync(`/proc/${pid}/${name}`)),
      ]
      return /^\d+$/.test(pid) && seen.join().includes(root)
    } catch {
      return false
    }
  })

const leftOver = async (root) => {
  for (let waited = 0; waited < LINGER_MS && processesUnder(root).length > 0; waited += 250) await sleep(250)
  const left = processesUnder(root)
  for (const pid of left)
    console.error(
      `Left running: ${readIfPresent(`/proc/${pid}/cmdline`)?.toString().replaceAll("\0", " ").slice(0, 200)}`,
    )
  return left.length
}

const isClean = ({ git }) => {
  try {
    return git("fsck", "--strict", "--no-dangling") === ""
  } catch {
    return false
  }
}

const inspect = (remote, ids, appended) => {
  const journals = remote.git("grep", "-h", "", "school-state", "--", "data/journal")
  const { segments } = parseSegments(journals)
  const stored = new Set(segments.map(({ id }) => id))
  const publications = segments.flatMap(({ events }) => events).filter(({ type }) => type === "Published")
  const moves = (id) =>
    readIfPresent(`${remote.dir}/logs/refs/heads/school/issue-${id}`)?.toString().match(/\n/g).length
  const tips = remote.git("log", "-g", "--format=%H", "school-state").split("\n")
  const history = new Set(remote.git("rev-list", "school-state").split("\n"))
  const edits = remote.git("log", "--numstat", "--format=", "school-state", "--", "data/journal").split("\n")
  return {
    duplicates: ids.filter(
      (id) => moves(id) !== 1 || publications.filter(({ branch }) => branch === `school/issue-${id}`).length > 1,
    ).length,
    checkpoints: tips.length,
    // A push that a later one undid, a line that left a journal, or an append that a killed runner's clone never sent.
    lost:
      tips.filter((tip) => !history.has(tip)).length +
      edits.filter((line) => Number(line.split("\t")[1]) > 0).length +
      [...appended].filter((id) => !stored.has(id)).length,
    leases: remote.git("for-each-ref", "refs/school/leases").split("\n").filter(Boolean).length,
  }
}

/**
 * Clones of one bare remote all run `school run` over the same issues. Runners are killed at random moments, spread
 * over the work by how far it has come, and each is started again at once.
 */
export const runClones = async ({ clones: count, issues, kills, seed }) => {
  const dice = diceOf(seed)
  const project = makeProject(issues, { remote: "origin" })
  project.hook("agent", "sleep 300 &")
  const remote = addRemote(project.repo)
  remote.git("config", "core.logAllRefUpdates", "always")
  const clones = Array.from({ length: count }, remote.clone)
  const [running, appended, errors] = [new Map(), new Set(), []]
  let killed = 0

  const runOnce = async (clone) => {
    const { child, done } = clone.start(["run", "--json"])
    running.set(clone, child)
    const { code, signal, stderr } = await done
    running.delete(clone)
    for (const path of pendingFiles(clone)) {
      for (const { id } of parseSegments(readFileSync(path, "utf8")).segments) appended.add(id)
    }
    if (signal === "SIGKILL") killed++
    else if (code !== 0 || /^warning/m.test(stderr)) errors.push(stderr.match(/^(?:error|warning).*/gm)?.join(" "))
    return signal
  }
  const keepRunning = async (clone) => {
    while ((await runOnce(clone)) !== null || killed < kills);
  }
  const killer = async () => {
    for (let idleMs = 0; killed < kills;) {
      const pause = dice.between(20, 400)
      await sleep(pause)
      const isDue = new Set(project.dispatches()).size > (killed * issues) / kills || (idleMs += pause) > 60_000
      if (!isDue || running.size === 0) continue
      const [clone, child] = dice.pick([...running])
      child.kill("SIGKILL")
      while (running.get(clone) === child) await sleep(10)
      idleMs = 0
    }
  }
  await Promise.all([killer(), ...clones.map(keepRunning)])

  // What a killed runner's own clone could not take back, because another held it just then, waits for a later cycle.
  const isUnfinished = async () =>
    clones.some((clone) => pendingFiles(clone).length > 0) || (await acceptedIn(remote.clone())) < issues
  for (let round = 0; kills > 0 && round < LAST_ROUNDS && (await isUnfinished()); round++) {
    for (const clone of clones) await runOnce(clone)
  }

  return {
    killed,
    accepted: await acceptedIn(remote.clone()),
    dispatches: project.dispatches().length,
    ...inspect(remote, project.ids, appended),
    processesLeft: await leftOver(dirname(remote.dir)),
    fsckClean: [remote, ...clones].every(isClean),
    errors,
  }
}

/** What the outcome must be, for `toMatchObject` or its like. */
export const promised = ({ issues, kills }) => ({
  killed: kills,
  accepted: issues,
  ...(kills === 0 && { dispatches: issues }),
  duplicates: 0,
  lost: 0,
  leases: 0,
  processesLeft: 0,
  fsckClean: true,
  errors: [],
})
