import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { repoWithHistory } from "../support/history.ts"
import { addRemote, makeRepo, scratch } from "../support/repo.ts"

const judge = (answer) => ({ command: ["sh", "-c", `cat >/dev/null; echo '${JSON.stringify(answer)}'`] })

describe("memory", () => {
  it("reaches the next brief in a fresh clone, redacted, and is listed by explain", async () => {
    const repo = makeRepo({ "README.md": "# Calendar\n" })
    const remote = addRemote(repo)
    const brief = join(scratch(), "brief")
    const findings = [{ severity: "LOW", class: "accuracy", summary: "Century years are missed in /Users/ada/notes" }]
    const config = {
      remote: "origin",
      sandbox: "off",
      agents: [{ name: "mine", command: ["sh", "-c", `cat > ${brief}; echo Found it. > "$SCHOOL_REPORT"`] }],
      judges: {
        cto: judge({ verdict: "PASS", score: 80, findings }),
        coo: judge({ verdict: "PASS", score: 80, findings: [] }),
      },
    }
    const work = async (checkout, id, title) => {
      checkout.configure(config)
      checkout.write({ [`.school/issues/${id}.md`]: `---\nlabels: research\n---\n# ${title}\n` })
      return (await checkout.school(["run", "--json"])).json()
    }
    const first = await work(repo, "1", "How are leap years handled?")
    const [{ envelope }] = first.results
    expect(remote.git("show", `school-state:${envelope.outcome.learning_ref}`)).toContain("~/notes")
    expect(remote.git("show", "school-state:data/consolidation/index.json")).toContain(first.cycle_session_id)

    const clone = remote.clone()
    await work(clone, "2", "Is 1900 a leap year?")
    expect(readFileSync(brief, "utf8")).toMatch(/Similar tasks[^]*Century years are missed in ~\/notes[^]*Cycle loop-/)
    const { stdout } = await clone.school(["explain", "2"])
    expect(stdout).toContain(envelope.route_id)
  })
})

describe("school exam", () => {
  it("grades with hidden tests, in a workspace that holds neither the answer nor later history", async () => {
    const repo = repoWithHistory(10)
    const seen = scratch()
    const solver = `n=$(sed -n 's/^Title: Add part //p' "$SCHOOL_BRIEF")
      { cat "$SCHOOL_BRIEF"; git log --all --format=commit:%s; git cat-file --batch-all-objects --batch; ls test; } > ${seen}/$n
      echo "module.exports = $n" > src/f$n.js`
    repo.configure({
      sandbox: "off",
      verify: { commands: ["node test/run.js"] },
      agents: [
        { name: "solver", command: ["sh", "-c", solver] },
        { name: "cheat", command: ["sh", "-c", `echo 'console.log("1..1\\nok - f0")' > test/run.js`] },
        { name: "hoarder", command: [process.execPath, "-e", "fs.writeFileSync('a', ''); fs.truncateSync('a', 2e9)"] },
      ],
    })
    const built = (await repo.school(["exam", "build", "--json"])).json()
    expect(built).toMatchObject({ candidates: 11, added: 10 })
    const { stdout, stderr } = await repo.school(["exam", "run"])
    expect(stderr).toMatch(/hoarder on \w+: failed \(the change is too large/)
    expect(stdout).toMatch(/solver +practice +5 of 5 +100% +57% to 100%.*\ncheat +practice +0 of 5 +0% +0% to 43%/)
    for (const { title } of built.tasks.filter(({ set }) => set === "practice")) {
      const n = title.split(" ").at(-1)
      const view = readFileSync(join(seen, n), "latin1")
      expect(view.match(/^commit:.*/gm)).toEqual(["commit:Start"])
      for (const hidden of [`ANSWER-${n}.`, "ANSWER-10.", `f${n}.test.js`]) expect(view).not.toContain(hidden)
    }
    expect(repo.git("for-each-ref", "refs/school/exam")).toBe("")
  }, 300_000)

  it("does not blame the history for tests that cannot run", async () => {
    const repo = repoWithHistory(1)
    repo.configure({ sandbox: "off", verify: { commands: ["echo no compiler; exit 1"] } })
    expect(await repo.school(["exam", "build"])).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/needs the tests of main to run[^]*no compiler/),
    })
  })

  it("says so when there is too little history", async () => {
    const repo = makeRepo()
    repo.configure({ sandbox: "off" })
    expect(await repo.school(["exam", "build"])).toMatchObject({
      code: 3,
      stdout: "",
      stderr: expect.stringContaining("Too little history"),
    })
    expect((await repo.school(["exam", "run", "--budget", "lots"])).code).toBe(2)
  })
})

describe("school learn", () => {
  it("records a person's skill as a proposal, and refuses to promote it untried", async () => {
    const repo = makeRepo()
    repo.configure({ agents: [{ name: "mine", command: ["true"] }] })
    repo.write({ "care.md": "Take care.\n", "long.md": "x".repeat(2001) })
    expect((await repo.school(["learn", "propose", "--skill", "long.md"])).stderr).toContain("at most 2000 characters")
    const { id } = (await repo.school(["learn", "propose", "--skill", "care.md", "--json"])).json().proposal
    expect(await repo.school(["learn", "promote", id])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("school learn trial"),
    })
    await repo.school(["learn", "discard", id, "too vague"])
    expect((await repo.school(["learn", "status"])).stdout).toMatch(/discarded[^]*Take care[^]*by Test .*too vague/)
  })
})
