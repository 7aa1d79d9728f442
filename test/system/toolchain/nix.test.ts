import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { describe, it } from "vitest"
import { nixContract } from "../../support/nix-contract.ts"
import { scratch, writeFiles } from "../../support/repo.ts"

const folder = scratch()
writeFiles(folder, { "registry.json": `{"version":2,"flakes":[]}` })
const NIX_CONFIG = [
  "sandbox = false",
  "build-users-group =",
  "substituters =",
  `flake-registry = ${join(folder, "registry.json")}`,
].join("\n")

describe("the real Nix", () => nixContract({ sandbox: "required", env: { NIX_CONFIG } }))

it("parses this project's own flake", () => void execFileSync("nix-instantiate", ["--parse", "flake.nix"]))
