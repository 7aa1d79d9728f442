import { expect, it } from "vitest"
import { outcomes, toolchainProject } from "./toolchain.ts"

const SYSTEM = `${process.arch === "arm64" ? "aarch64" : "x86_64"}-${process.platform}`

/** A shell made of the host's tools, which needs no nixpkgs. */
export const flake = (greeting) => `{ outputs = { self }: { devShells.${SYSTEM}.verifyShell = derivation {
  name = "verifyShell"; system = "${SYSTEM}"; builder = "/bin/bash"; outputs = [ "out" ]; PATH = "/usr/bin:/bin";
  GREETING = "${greeting}"; shellHook = "export HOOKED=yes";
}; }; }`

/** What holds for every layer of Nix. `options` gives the project's layer, sandbox and environment. */
export const nixContract = (options) => {
  const TEST = `require("node:test")("greets", () => require("assert").equal(process.env.GREETING, "hello"))`
  const project = (text) => toolchainProject({ "flake.nix": text, "a.test.js": TEST }, options)

  it("runs every command in the base's shell, whatever the change's flake says", async () => {
    const { repo, plan, shell } = project(flake("hello"))
    expect(await plan()).toMatchObject({ environment: "nix" })
    const commit = repo.commit({ "flake.nix": flake("changed") })
    expect((await shell("echo $GREETING $HOOKED", commit)).output).toBe("hello yes\n")
    expect((await plan(commit)).fingerprint).not.toBe((await plan()).fingerprint)
  })

  it("reports a failing test as a failing test", async () => {
    const run = await project(flake("goodbye")).test()
    expect([run.code, outcomes(run)]).toEqual([1, ["fail greets"]])
  })

  it("reports a shell that does not evaluate", async () => {
    expect(await project("{ verifyShell = ").plan()).toMatchObject({
      _tag: "ShellUnavailable",
      reason: expect.stringContaining("does not evaluate"),
    })
  })

  it("leaves a flake with no verifyShell alone", async () => {
    expect(await project("{ outputs = _: { }; }").plan()).toMatchObject({ environment: "host" })
  })
}
