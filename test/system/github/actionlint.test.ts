import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"
import { WORKFLOWS } from "../../support/workflow.ts"

const actionlint = (args, input = "") => {
  const { status, stdout, error } = spawnSync("actionlint", args, { input, encoding: "utf8" })
  return { status, stdout, error }
}
const CLEAN = { status: 0, stdout: "", error: undefined }

test.each(Object.entries(WORKFLOWS))("actionlint passes the %s workflow", (_, text) => {
  expect(actionlint(["-"], text)).toEqual(CLEAN)
})

test("actionlint passes this repository's own workflows", () => {
  expect(actionlint([])).toEqual(CLEAN)
})
