import * as Effect from "effect/Effect"
import { describe, expect, it } from "vitest"
import { recipeOf } from "../../src/domain/toolchain/setup/recipe.ts"
import { treeOf } from "../../src/domain/toolchain/tree.ts"
import { trustedSettings } from "../../src/layers/toolchain/trust.ts"
import { manifest, toolchainProject } from "../support/toolchain.ts"

const OWN = "--extra-index-url https://packages.example/simple\n-c pins.txt\nold\n"
const BASE = { "requirements.txt": OWN, "pins.txt": "old==1", "package.json": manifest({ dependencies: { a: "1" } }) }

describe("the caller's logins", () => {
  const { repo, run } = toolchainProject(BASE)
  const plan = { base: repo.git("rev-parse", "HEAD"), setup: ["npm install", "pip install -r requirements.txt"] }
  const areUsed = (change) => {
    const files = new Map<string, string>(Object.entries({ ...BASE, ...change }))
    const context = { tree: treeOf([...files.keys()], files), tools: new Set<string>() }
    const settings = trustedSettings(plan as never, context, recipeOf(plan.setup, context, true))
    return run(Effect.map(settings, (text) => text !== null))
  }
  const adding = (line) => ({ "requirements.txt": OWN + line })

  it.each([{}, adding(`new-one[a,b] >=1, <2 ; python_version < "3.12"`), adding("new==1 \\\n    --hash=sha256:ab")])(
    "fetch for %j",
    async (change) => expect(await areUsed(change)).toBe(true),
  )

  it.each([
    adding("git+https://code.example/new"),
    adding("new @ https://code.example/new.tar.gz"),
    adding("--no-binary new\nnew"),
    adding("--find-links https://code.example/"),
    { ...adding("new.zip"), "new.zip": "an archive" },
    { ...adding("pip"), "pip/__main__.py": "print()" },
    { "pins.txt": "--no-binary old" },
    { "package.json": manifest({ dependencies: { a: "1" }, overrides: { a: { b: "someone/b" } } }) },
    { "package.json": manifest({ dependencies: { a: "1" }, pnpm: { overrides: { b: "someone/b" } } }) },
  ])("are withheld from %j, which could run code as it is fetched", async (change) =>
    expect(await areUsed(change)).toBe(false),
  )
})
