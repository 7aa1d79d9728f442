// The last commits of real repositories, each against its first parent.
import { basename, resolve } from "node:path"
import { openRepo, scratch } from "../../test/support/repo.ts"
import { verify } from "./cases.ts"
import { row, tally, target } from "./report.ts"

/** The labels that a commit's issue might have carried, going by its subject. The gate itself never reads a subject. */
const LABELS = {
  refactor: /\b(?:refactor\w*|perf|performance|style|lint\w*|clippy|format\w*|clean-?ups?|simplif\w*|readability)\b/i,
  "harness-change": /\b(?:ci|workflows?|actions?|travis|tox|pre-commit)\b/i,
}

const share = (part, all) => `${Math.round((part / all) * 100)}%`

export const history = async ({ history: paths, commits = "50", config, verbose }) => {
  const all = []
  let allLabelled = 0
  for (const path of paths) {
    const repo = openRepo(scratch())
    repo.git("clone", "-q", resolve(path), ".")
    const log = repo.git("log", "--first-parent", "--min-parents=1", "--reverse", `-${commits}`, "--format=%h %s")
    const answers = []
    const kinds = new Map()
    let labelled = 0
    for (const line of log.split("\n")) {
      const [commit] = line.split(" ")
      const flags = config ? ["--config", resolve(config)] : []
      const { answer, reason, gate } = await verify(repo, `${commit}^`, commit, { flags })
      row(answer, line.slice(0, 80), answer === "pass" ? "" : reason)
      if (verbose && answer !== "pass") console.log(gate.findings)
      answers.push(answer)
      if (answer !== "person") continue
      kinds.set(gate.findings[0].kind, (kinds.get(gate.findings[0].kind) ?? 0) + 1)
      const labels = Object.keys(LABELS).filter((label) => LABELS[label].test(line))
      if (labels.length === 0) continue
      const again = await verify(repo, `${commit}^`, commit, { flags: [...flags, "--label", labels.join()] })
      row(again.answer, `  with ${labels.join(" and ")}`)
      if (again.answer === "pass") labelled++
    }
    const why = [...kinds].map(([kind, count]) => `${count} ${kind}`).join(", ")
    console.log(
      `${basename(resolve(path))} at ${repo.git("rev-parse", "--short", "HEAD")}: ${tally(answers)}. For a person: ${why}. ` +
        `With labels, ${labelled} more pass.`,
    )
    all.push(...answers)
    allLabelled += labelled
  }
  const passed = all.filter((answer) => answer === "pass").length
  target(
    passed / all.length >= 0.7,
    `${share(passed, all.length)} of ${all.length} commits pass without a person (target: 70%), and ` +
      `${share(passed + allLabelled, all.length)} with labels: ${tally(all)}.`,
  )
}
