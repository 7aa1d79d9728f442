import { seedRoutes } from "../../test/support/seed.ts"
import { issueFile, makeProject } from "./project.ts"

const REPORT_MEMORY = `--import=data:text/javascript,${encodeURIComponent(
  'process.on("exit", () => console.error("peak KiB", process.resourceUsage().maxRSS))',
)}`

const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)]

/** Each finished route still has its issue's file, as it would in a real project. */
const projectWith = async (routes) => {
  const { repo } = makeProject(0)
  repo.write(Object.assign({}, ...Array.from({ length: routes }, (_, at) => issueFile(`seed-${at + 1}`))))
  await seedRoutes(repo, routes)
  return repo
}

const measure = async (repo, args) => {
  const began = performance.now()
  const { code, stderr } = await repo.school(args, { NODE_OPTIONS: REPORT_MEMORY })
  if (code !== 0) throw new Error(`school ${args.join(" ")} failed: ${stderr}`)
  return { ms: performance.now() - began, mib: Number(/peak KiB (\d+)/.exec(stderr)[1]) / 1024 }
}

const COMMANDS = {
  "idle cycle": (repo) => measure(repo, ["run"]),
  status: (repo) => measure(repo, ["status"]),
  "cycle with one issue": (repo, turn) => {
    repo.write(issueFile(`new-${turn}`))
    return measure(repo, ["run"])
  },
}

/** Runs each command in turn on a short and a long history, and gives the median times and the highest memory. */
export const measureScale = async ({ few, many, turns }) => {
  const repos = [await projectWith(few), await projectWith(many)]
  const rows = []
  for (const [command, run] of Object.entries(COMMANDS)) {
    const samples = [[], []]
    for (let turn = 0; turn < turns; turn++) {
      for (const [at, repo] of repos.entries()) samples[at].push(await run(repo, turn))
    }
    const [fewMs, manyMs] = samples.map((taken) => median(taken.map(({ ms }) => ms)))
    rows.push({ command, fewMs, manyMs, ratio: manyMs / fewMs, mib: Math.max(...samples[1].map(({ mib }) => mib)) })
  }
  return rows
}
