// The last commits of real repositories, each against its first parent, with no labels.
import { basename, resolve } from "node:path"
import { openRepo, scratch } from "../../test/support/repo.ts"
import { verify } from "./cases.ts"
import { row, tally, target } from "./report.ts"

export const history = async ({ history: paths, commits = "50", config, verbose }) => {
  const all = []
  for (const path of paths) {
    const repo = openRepo(scratch())
    repo.git("clone", "-q", resolve(path), ".")
    const log = repo.git("log", "--first-parent", "--min-parents=1", "--reverse", `-${commits}`, "--format=%h %s")
    const answers = []
    const kinds = new Map()
    for (const line of log.split("\n")) {
      const [commit] = line.split(" ")
      const flags = config ? ["--config", resolve(config)] : []
      const { answer, reason, gate } = await verify(repo, `${commit}^`, commit, { flags })
      row(answer, line.slice(0, 80), answer === "pass" ? "" : reason)
      if (verbose && answer !== "pass") console.log(gate.findings)
      if (answer === "person") kinds.set(gate.findings[0].kind, (kinds.get(gate.findings[0].kind) ?? 0) + 1)
      answers.push(answer)
    }
    const why = [...kinds].map(([kind, count]) => `${count} ${kind}`).join(", ")
    console.log(
      `${basename(resolve(path))} at ${repo.git("rev-parse", "--short", "HEAD")}: ${tally(answers)}. For a person: ${why}.`,
    )
    all.push(...answers)
  }
  const share = all.filter((answer) => answer === "pass").length / all.length
  target(
    share >= 0.7,
    `${Math.round(share * 100)}% of ${all.length} commits pass without a person (target: 70%): ${tally(all)}.`,
  )
}
