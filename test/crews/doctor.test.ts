import { describe, expect, it } from "vitest"
import { crewProject } from "../support/crews.ts"
import { writeFiles } from "../support/repo.ts"
import { PASSES, sampleProject } from "../support/sample.ts"

const doctor = async (project, ...flags) => {
  const { code, json } = await project.school(["doctor", "--json", ...flags])
  return {
    code,
    rows: Object.fromEntries(
      json().checks.map(({ name, status, detail, fix }) => [name, `${status}: ${detail} ${fix}`]),
    ),
  }
}
const starting = (text) => expect.stringMatching(new RegExp(`^${text}`))

describe.concurrent("school doctor", () => {
  it("passes a sound project, strict or not, says that crews are outside the sandbox, and changes nothing", async () => {
    const project = crewProject()
    const { code, stdout } = await project.school(["doctor", "--strict"])
    expect(code).toBe(0)
    for (const line of [
      /agent mine +answered/,
      /judge COO +answered/,
      /Orca +ready; its agents run outside/,
      /FirstMate +installed/,
    ])
      expect(stdout).toMatch(line)
    expect(project.git("status", "--porcelain")).toBe("?? .school/")
  })

  it("names each thing that is broken, with its fix, and exits 3", async () => {
    const agents = [
      { name: "absent", command: ["no-such-agent"] },
      { name: "refused", command: ["sh", "-c", "echo 'HTTP 401 Unauthorized' >&2; exit 1"] },
    ]
    const project = crewProject({
      config: { agents, judges: { cto: { command: ["echo", "fine"] }, coo: { command: PASSES } } },
    })
    project.orca.set("down")
    const git = `#!/bin/sh\ncase "$*" in *" version") echo "git version 2.34.1";; *) PATH='${process.env.PATH}' exec git "$@";; esac\n`
    writeFiles(project.orca.home, { "bin/git": git })
    expect(await doctor(project)).toMatchObject({
      code: 3,
      rows: {
        git: starting("fail: .*Install git 2.38"),
        "agent absent": starting("fail: .*no-such-agent was not found"),
        "agent refused": starting("fail: .*401 Unauthorized\\. Check"),
        "judge CTO": starting("fail: .*judges.cto"),
        "judge COO": starting("ok"),
        Orca: starting("warn: .*not_running.*Start the Orca app"),
      },
    })
  })

  it.each([
    ["Nix", { files: { "flake.nix": "{ verifyShell = broken" } }],
    ["tests", { config: { verify: { commands: [] } } }],
  ])("fails only when strict if the gate could not run: %s", async (name, options) => {
    const project = sampleProject(options)
    expect(await doctor(project)).toMatchObject({ code: 0, rows: { [name]: starting("warn") } })
    expect(await doctor(project, "--strict")).toMatchObject({ code: 3, rows: { [name]: starting("fail") } })
  })
})
