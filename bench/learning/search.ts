import { basename, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { classOfPath } from "../../src/domain/gate/paths.ts"
import { issueOf } from "../../src/domain/learning/exam.ts"
import { mean, passInterval, sum } from "../../src/domain/learning/statistics.ts"
import { baseLayer } from "../../src/layers/base.ts"
import { codeSource } from "../../src/layers/context/code.ts"
import { mineHistory } from "../../src/layers/learning/history.ts"
import { RepositoryLive } from "../../src/layers/repository/index.ts"
import { Git } from "../../src/services/git.ts"
import { Repository } from "../../src/services/repository.ts"
import { openRepo, scratch } from "../../test/support/repo.ts"
import { percent, target } from "./report.ts"

const CASES = 150
const GREP_WORDS = 12

/** The files with the most of the message's first words, then with the most matches. */
const grepRanking = ({ title, body }, base) =>
  Effect.gen(function* () {
    const words = [...new Set(`${title} ${body}`.toLowerCase().match(/[a-z_]\w{3,}/g))].slice(0, GREP_WORDS)
    if (words.length === 0) return []
    const { stdout } = yield* (yield* Git).exec(["grep", "-IiozP", words.join("|"), base])
    const found = new Map()
    for (const [, path, word] of stdout.toString().matchAll(/^\w+:([^\0]+)\0(.*)$/gm))
      (found.get(path) ?? found.set(path, []).get(path)).push(word.toLowerCase())
    return [...found]
      .map(([path, matches]) => ({ path, distinct: new Set(matches).size, all: matches.length }))
      .sort((a, b) => b.distinct - a.distinct || b.all - a.all)
      .map(({ path }) => path)
  })

const isSource = (path) => classOfPath(path) === "source"

const measure = Effect.gen(function* () {
  const repository = yield* Repository
  const source = yield* codeSource
  const { commits } = yield* mineHistory("HEAD", 5000, classOfPath)
  const rows = []
  for (const past of commits) {
    if (rows.length === CASES) break
    const present = new Set((yield* repository.files(past.base)).map(({ path }) => path))
    // Only source counts as a find, and a file that the commit creates cannot be found.
    const wanted = past.paths.filter((path) => isSource(path) && present.has(path))
    if (wanted.length === 0) continue
    const issue = issueOf(past)
    const hit = (paths) => Number(paths.slice(0, 5).some((path) => wanted.includes(path)))
    const { passages } = yield* source.gather({ issue, base: past.base, cycle: null })
    const grepped = yield* grepRanking(issue, past.base)
    rows.push({
      ours: hit(passages.map((passage) => passage.source)),
      grep: hit(grepped),
      sourceGrep: hit(grepped.filter(isSource)),
    })
  }
  return rows
})

/** A clone that borrows the objects, so that nothing is written to the repository that was given. */
export const borrow = (path) => {
  const repo = openRepo(scratch())
  repo.git("clone", "-q", "--shared", "--no-checkout", resolve(path), ".")
  return repo
}

export const repositoryLayer = (repo) =>
  Layer.provideMerge(RepositoryLive, baseLayer({ cwd: repo.dir, env: repo.env, config: DEFAULT_CONFIG }))

export const benchSearch = async (paths) => {
  console.log("\nSearch: how often a source file of the real fix is in the top 5, with the commit message as the issue")
  for (const path of paths) {
    const repo = borrow(path)
    const rows = await Effect.runPromise(Effect.provide(measure, repositoryLayer(repo)))
    const rate = (name) => mean(rows.map((row) => row[name]))
    const interval = passInterval(sum(rows.map(({ ours }) => ours)), rows.length).map((end) => percent(end))
    target(
      rate("ours") >= 0.8,
      `${basename(resolve(path))} at ${repo.git("rev-parse", "--short", "HEAD")}, ${rows.length} commits: L0 ${percent(rate("ours"))} (${interval.join(" to ")}; at least 80%), ` +
        `git grep ${percent(rate("grep"))}, git grep of source files ${percent(rate("sourceGrep"))}`,
    )
  }
}
