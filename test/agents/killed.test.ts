import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it, vi } from "vitest"
import { piSpends, sh } from "../support/agents.ts"
import { makeRepo, scratch } from "../support/repo.ts"

const judge = { command: sh(`echo '{"verdict":"PASS","score":90,"findings":[]}'`) }

it.each([
  ["while the agent works: it goes on from its partial work", (hang) => ({ agent: hang }), 2],
  [
    "after the agent said done: it is not run again",
    (hang) => ({ agent: `echo done: all > "$SCHOOL_STATUS"; ${hang}` }),
    1,
  ],
  ["after the capture: it is not run again", (hang) => ({ format: [hang] }), 1],
])("SIGKILL %s", async (_, place, runs) => {
  const repo = makeRepo()
  const [hung, tally] = ["hung", "tally"].map((name) => join(scratch(), name))
  const { agent = "true", format = [] } = place(`test -e ${hung} || { touch ${hung}; sleep 300; }`)
  repo.write({ ".school/issues/1.md": "# Add notes\n" })
  repo.configure({
    sandbox: "off",
    agents: [{ name: "mine", command: sh(`echo run | tee -a ${tally} >> NOTES.md; ${agent}`) }],
    judges: { cto: judge, coo: judge },
    verify: { format, commands: [`printf '1..1\\nok 1 - holds\\n'`] },
  })
  const first = repo.start(["run"])
  await vi.waitUntil(() => existsSync(hung), { timeout: 60_000 })
  first.child.kill("SIGKILL")
  await first.done
  const [route] = (await repo.school(["run", "--json"])).json().results
  expect(route).toMatchObject({ state: "accepted", attempt: 1 })
  expect(readFileSync(tally, "utf8")).toBe("run\n".repeat(runs))
  expect(`${repo.git("show", "school/issue-1:NOTES.md")}\n`).toBe("run\n".repeat(runs))
})

it("what an agent had spent before a SIGKILL counts against the issue's budget", async () => {
  const repo = makeRepo()
  repo.write({ ".school/issues/1.md": "# Add notes\n" })
  repo.configure({ sandbox: "off", agents: [{ name: "pi", command: sh(`${piSpends(6)}; sleep 300`), preset: "pi" }] })
  const first = repo.start(["run"])
  const runs = join(repo.dir, ".git/school/runs")
  const noted = () => readdirSync(runs).some((id) => readFileSync(join(runs, id, "ended.json")).includes('"usd":6'))
  await vi.waitFor(() => expect(noted()).toBe(true), { timeout: 60_000 })
  first.child.kill("SIGKILL")
  await first.done
  const [route] = (await repo.school(["run", "--json"])).json().results
  expect([route.state, route.transitions.at(-1).reason]).toEqual(["blocked", expect.stringContaining("$6.00 of $5.00")])
})
