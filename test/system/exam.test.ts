import { expect, it } from "vitest"
import { repoWithHistory } from "../support/history.ts"
import { scratch } from "../support/repo.ts"

it("an agent in the sandbox finds the answer neither in the user's repository nor in the gate's checkouts", async () => {
  const repo = repoWithHistory(10)
  const env = { XDG_CACHE_HOME: scratch() }
  const verify = { commands: ["node test/run.js"] }
  repo.configure({ verify })
  expect((await repo.school(["exam", "build"], env)).code).toBe(0)
  const finding = (script) => ["sh", "-c", `n=$(sed -n 's/^Title: Add part //p' "$SCHOOL_BRIEF"); ${script}; true`]
  const agents = [
    { name: "solver", command: finding(`echo "module.exports = $n" > src/f$n.js`) },
    {
      name: "copier",
      command: finding(
        `git --git-dir ${repo.dir}/.git show main:src/f$n.js > src/f$n.js || cp $(find ${repo.dir} ${env.XDG_CACHE_HOME} -name f$n.js -size +0 | head -1) src/`,
      ),
    },
  ]
  const passed = async (sandbox) => {
    repo.configure({ verify, agents, sandbox })
    const { results } = (await repo.school(["exam", "run", "--again", "--json"], env)).json()
    return Object.fromEntries(results.map((result) => [result.agent, result.passed]))
  }
  expect(await passed("required")).toEqual({ solver: 5, copier: 0 })
  expect(await passed("off")).toEqual({ solver: 5, copier: 5 })
}, 600_000)
