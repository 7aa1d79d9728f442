import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import which from "which"
import { scriptedNix } from "../../src/layers/test/nix.ts"
import { flake, nixContract } from "../support/nix-contract.ts"
import { scratch, writeFiles } from "../support/repo.ts"
import { toolchainProject } from "../support/toolchain.ts"

const shellOf = (folder) => {
  const [, GREETING] = /GREETING = "(\w+)"/.exec(readFileSync(join(folder, "flake.nix"), "utf8")) ?? []
  return GREETING === undefined ? null : { env: { GREETING }, hook: "export HOOKED=yes" }
}

describe("the scripted Nix", () => nixContract({ nix: scriptedNix(shellOf) }))

it("evaluates a shell once for each flake and lock", async () => {
  let evaluations = 0
  const nix = scriptedNix((folder) => (evaluations++, shellOf(folder)))
  const { repo, plan } = toolchainProject({ "flake.nix": flake("hello") }, { nix })
  await plan()
  await plan(repo.commit({ "a.js": "" }))
  expect(evaluations).toBe(1)
  await plan(repo.commit({ "flake.lock": "{}" }))
  expect(evaluations).toBe(2)
})

it("says that Nix is missing", async () => {
  const PATH = scratch()
  writeFiles(PATH, { git: `#!/bin/sh\nexec ${which.sync("git")} "$@"` })
  expect(await toolchainProject({ "flake.nix": flake("hello") }, { env: { PATH } }).plan()).toMatchObject({
    _tag: "ShellUnavailable",
    reason: expect.stringContaining("nix is not on PATH"),
  })
})
