import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { flake, nixContract } from "../../support/nix-contract.ts"
import { scratch, writeFiles } from "../../support/repo.ts"
import { toolchainProject } from "../../support/toolchain.ts"

const folder = scratch()
writeFiles(folder, { "registry.json": `{"version":2,"flakes":[]}` })
const NIX_CONFIG = [
  "sandbox = false",
  "build-users-group =",
  "substituters =",
  `flake-registry = ${join(folder, "registry.json")}`,
].join("\n")

describe("the real Nix", () => nixContract({ sandbox: "required", env: { NIX_CONFIG } }))

it("gives a shell's hook the functions and variables that its setup defines", async () => {
  const setup = `word=yes; words=(a "b c")\ninner() { export HOOKED="$word \${words[1]}"; }\nouter() { inner; }\nshellHook=outer\n`
  const files = { "flake.nix": flake("hello").replace(/shellHook = .*;/, "stdenv = ./stdenv;"), "stdenv/setup": setup }
  const { shell } = toolchainProject(files, { sandbox: "required", env: { NIX_CONFIG } })
  expect((await shell("echo $HOOKED")).output).toBe("yes b c\n")
})

it("parses this project's own flake", () => void execFileSync("nix-instantiate", ["--parse", "flake.nix"]))
