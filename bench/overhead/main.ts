// Our overhead beside Sandcastle's and bare git's. The agent and the judges are shell one-liners: no model runs.
import { chmodSync, readFileSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { parseArgs } from "node:util"
import which from "which"
import { redact } from "../../src/domain/redaction.ts"
import { CLI, scratch } from "../../test/support/repo.ts"
import { head, interleaved, orAgain, ratio, row, shown, timed } from "./measure.ts"
import { AGENT, benchProject } from "./project.ts"

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { rounds: { type: "string", default: "5" }, files: { type: "string" } },
})
const rounds = Number(values.rounds)
const CONTENDER = resolve("bench/overhead/contender.mjs")

let issued = 0
const newIds = (count) => Array.from({ length: count }, () => String(++issued))

/** One `school run` over new issues, all of which must be accepted. */
const cycle = (repo, count, env = repo.env) => {
  repo.write(
    Object.fromEntries(
      newIds(count).map((id) => [`.school/issues/${id}.md`, `# Add feature ${id} to the ledger queue\n`]),
    ),
  )
  const run = timed({ dir: repo.dir, env }, [CLI, "run", "--json"])
  const accepted = JSON.parse(run.stdout).results.filter(({ state }) => state === "accepted").length
  if (accepted !== count) throw new Error(`only ${accepted} of ${count} issues were accepted`)
  return run
}

const TARGETS = { "50 20": { library: 0.5, cycle: 1 }, "5000 20": { library: 0.5, cycle: 0.5 } }

const tasks = () => {
  head("Work", "Sandcastle", "Bare git", "Dispatch and capture", "Ratio", "Whole cycle", "Ratio")
  for (const files of values.files === undefined ? [50, 5000] : [Number(values.files)]) {
    const [ours, theirs] = [benchProject({ files }), benchProject({ files })]
    for (const count of [1, 20]) {
      const contend = (repo, name) => () => timed(repo, [CONTENDER, name, AGENT, ...newIds(count)])
      const is = interleaved(rounds, {
        peer: orAgain(contend(theirs, "sandcastle")),
        floor: orAgain(contend(theirs, "git")),
        library: contend(ours, "library"),
        cycle: () => cycle(ours, count),
      })
      const beside = (name) => [shown(is[name]), ratio(is[name].ms / is.peer.ms, TARGETS[`${files} ${count}`]?.[name])]
      row(`${count} on ${files} files`, shown(is.peer), shown(is.floor), ...beside("library"), ...beside("cycle"))
    }
  }
}

const start = () => {
  const repo = benchProject({ files: 50 })
  cycle(repo, 20)
  const school = (command) => () => timed(repo, [CLI, command])
  const is = interleaved(rounds * 3, {
    peer: () => timed(repo, [resolve("node_modules/.bin/sandcastle"), "--help"]),
    floor: () => timed(repo, ["-e", "0"]),
    "--help": school("--help"),
    status: school("status"),
    run: school("run"),
  })
  head("Command", "Time and memory", "Ratio to `sandcastle --help`")
  row("`sandcastle --help`", shown(is.peer), "1")
  row("`node -e 0`", shown(is.floor), ratio(is.floor.ms / is.peer.ms))
  for (const [command, target] of Object.entries({ "--help": 0.5, status: 1, run: 1.5 }))
    row(`\`school ${command}\``, shown(is[command]), ratio(is[command].ms / is.peer.ms, target))
}

const growth = () => {
  const logging = (megabytes) => ({
    files: 50,
    agent: `yes "a line of the agent's log" | head -c ${megabytes}000000; ${AGENT}`,
  })
  const pairs = {
    "20 to 200 issues": [
      [{ files: 50 }, 20],
      [{ files: 50 }, 200],
    ],
    "2,000 to 20,000 files": [
      [{ files: 2000 }, 4],
      [{ files: 20_000 }, 4],
    ],
    "5,000 to 50,000 commits": [
      [{ files: 50, commits: 5000 }, 4],
      [{ files: 50, commits: 50_000 }, 4],
    ],
    "50 to 500 MB of log": [
      [logging(50), 1],
      [logging(500), 1],
    ],
  }
  head("Ten times as much", "Before", "After", "Ratio")
  for (const [name, sizes] of Object.entries(pairs)) {
    const [small, large] = sizes.map(([shape, count]) =>
      (
        (repo) => () =>
          cycle(repo, count)
      )(benchProject(shape)),
    )
    const is = interleaved(1, { small, large })
    row(name, shown(is.small), shown(is.large), ratio(is.large.ms / is.small.ms, 10))
  }
}

const redaction = () => {
  const units = [
    "a",
    " ",
    "eyJ",
    " eyJ",
    "sk-",
    "ghp_",
    "://",
    "://a:",
    "/home/",
    "/root ",
    "/",
    "bearer ",
    "token=",
    "token=aaaaaaaaaaaa ",
    "-----BEGIN ",
    "\\n",
    "日",
  ]
  const speeds = units.map((unit) =>
    [2e6, 2e7].map((size) => {
      const text = Buffer.from(unit.repeat(size / unit.length)).toString()
      const began = performance.now()
      redact(text)
      return { unit, speed: size / 1000 / (performance.now() - began) }
    }),
  )
  const [[small, large]] = speeds.toSorted((a, b) => a[1].speed - b[1].speed)
  head(`Slowest of ${units.length} hostile inputs`, "2 MB", "20 MB")
  row(`\`${large.unit}\` repeated`, `${Math.round(small.speed)} MB/s`, `${Math.round(large.speed)} MB/s (target 20)`)
}

const subprocesses = () => {
  const repo = benchProject({ files: 50 })
  const shims = scratch()
  const log = join(shims, "log")
  for (const program of ["git", "bwrap"]) {
    writeFileSync(join(shims, program), `#!/bin/sh\necho ${program} >> ${log}\nexec ${which.sync(program)} "$@"\n`)
    chmodSync(join(shims, program), 0o755)
  }
  const [, few, many] = [4, 4, 24].map((count) => {
    writeFileSync(log, "")
    cycle(repo, count, { ...repo.env, PATH: `${shims}:${repo.env.PATH}` })
    return readFileSync(log, "utf8").split("\n")
  })
  const each = (program) =>
    (many.filter((line) => line === program).length - few.filter((line) => line === program).length) / 20
  head("Subprocesses of one more route", "git", "sandboxed commands")
  row("accepted in its first round", each("git").toFixed(1), each("bwrap").toFixed(1))
}

const PARTS = { tasks, start, growth, redaction, subprocesses }
for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) PARTS[name]()
