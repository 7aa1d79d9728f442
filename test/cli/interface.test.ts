import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import * as Either from "effect/Either"
import { expect, test } from "vitest"
import { parseConfig } from "../../src/domain/config/parse.ts"
import { makeRepo } from "../support/repo.ts"

const repo = makeRepo()

test("every public command has its help, its options and --json", async () => {
  const commands = {
    demo: [],
    init: ["--github"],
    run: ["--issue", "--max", "--until", "--watch"],
    verify: ["--base", "--config"],
    board: ["--out", "--serve"],
    ...Object.fromEntries(
      "plan,status,explain,approve,reject,fix,retry,cancel,doctor,sweep,exam run,learn trial"
        .split(",")
        .map((name) => [name, []]),
    ),
  }
  for (const [name, options] of Object.entries(commands)) {
    const { code, stdout } = await repo.school([...name.split(" "), "--help"])
    expect([code, stdout]).toEqual([0, expect.stringContaining(`Usage: school ${name}`)])
    for (const option of [...options, "--json"]) expect(stdout, name).toContain(option)
  }
})

test("the path that board --json gives can be opened, in a home folder too", async () => {
  const { file } = (await repo.school(["board", "--out", join(repo.home, "board"), "--json"])).json()
  expect(existsSync(file)).toBe(true)
})

test("the manual's example config is valid", () => {
  const [, example] = /```yaml\n([^]*?)```/.exec(readFileSync("docs/configuration.md", "utf8"))
  expect(Either.merge(parseConfig(Buffer.from(example)))).toMatchObject({ agents: [{ name: "claude" }, {}] })
})
