import { readFileSync } from "node:fs"
import { expect, it } from "vitest"
import { entireProject } from "../support/crews.ts"
import { writeFiles } from "../support/repo.ts"

it("Entire's reviewer and the doctor's call run in the sandbox: the reviewer has its login and no other file", async () => {
  const project = entireProject("", { config: { sandbox: "required" } })
  const peek = `cat '${project.home}/private.txt' 2>/dev/null || echo hidden`
  const standIn = readFileSync(new URL("../support/fake-entire.cjs", import.meta.url), "utf8")
  writeFiles(project.home, {
    "private.txt": "visible",
    ".claude/.credentials.json": '{"account":"lent"}',
    ".local/bin/entire": `#!${process.execPath}\nprocess.argv.splice(2, 0, "")\n${standIn}`,
  })
  writeFiles(project.env.PATH.split(":")[0], {
    claude: `#!/bin/sh\necho "- [low] src/f1.js:1 $(${peek}) $(grep -o lent "$CLAUDE_CONFIG_DIR/.credentials.json") $(git diff --name-only "$1" | wc -l)"\n`,
  })
  await project.json("run")
  expect((await project.school(["explain", "1"])).stdout).toMatch(/hidden lent +2/)

  project.reconfigure({}, `[ "$(${peek})" = hidden ]`)
  expect((await project.json("doctor")).checks).toContainEqual({
    name: "agent mine",
    status: "ok",
    detail: "answered; it reports no cost, so only the budgets of time limit it",
    fix: null,
  })
})
