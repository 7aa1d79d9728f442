import { existsSync, readdirSync } from "node:fs"
import { createServer } from "node:http"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { describe, expect, it } from "vitest"
import { makeCache } from "../../src/layers/toolchain/cache.ts"
import { scratch } from "../support/repo.ts"
import { privateProject, setupContract } from "../support/setup-contract.ts"
import { manifest, toolchainProject } from "../support/toolchain.ts"

describe("without a sandbox", () => setupContract("off", ["npm"]))

it("keeps what each checkout needs for as long as that checkout, not the first", async () => {
  const { run, inCheckout } = toolchainProject({ "pyproject.toml": `[project]\nname = "sums"` })
  const listed = inCheckout((ready) => Effect.map(ready.shell('ls "${PYTHONPATH##*:}"'), ({ output }) => output))
  expect(await run(Effect.all([listed, listed]))).toEqual(["sums-0.dist-info\n", "sums-0.dist-info\n"])
  expect(
    await run(
      Effect.map(
        inCheckout((ready) => Effect.succeed(ready.env.PYTHONPATH.split(":").at(-1))),
        existsSync,
      ),
    ),
  ).toBe(false)
})

describe("a setup that fails", () => {
  const needing = (name) => ({ "package.json": manifest({ dependencies: { [name]: "1.0.0" } }) })

  it("is the project's failure if its manifest is wrong", async () => {
    const { repo, shell } = await privateProject(needing("no-such-package"), {})
    expect(await shell("true")).toMatchObject({ _tag: "SetupFailed", run: { output: expect.stringContaining("404") } })
    expect(await shell("true", repo.commit({ "package.json": "{" }))).toMatchObject({ _tag: "SetupFailed" })
  })

  it("is an outage if the registry is down", async () => {
    const server = createServer((_, response) => response.writeHead(503).end())
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve))
    const env = { npm_config_registry: `http://127.0.0.1:${(server.address() as { port: number }).port}/` }
    const failure = await toolchainProject(needing("one"), { env }).shell("true")
    server.close()
    expect(failure).toMatchObject({ _tag: "Unavailable", service: "registry" })
  })

  it("gets no login once a change has edited the package manager's settings", async () => {
    const { repo, shell, registry } = await privateProject(needing("one"), {})
    const commit = repo.commit({ ".npmrc": "fund=false" })
    expect(await shell("true", commit)).toMatchObject({ problem: expect.stringContaining("E401") })
    expect(registry.downloads).toEqual([])
  })
})

describe("the cache", () => {
  const fill = () => Effect.void

  it("keeps the twelve newest entries, and any that is in use", async () => {
    const root = scratch()
    const cache = makeCache(root)
    const keys = await Effect.runPromise(
      Effect.gen(function* () {
        yield* cache.entry("held", fill)
        for (let at = 0; at < 20; at++)
          yield* Effect.scoped(Effect.zipRight(Effect.sleep(10), cache.entry(`k${at}`, fill)))
        return readdirSync(join(root, "setup")).map((name) => name.split("_")[0])
      }).pipe(Effect.scoped),
    )
    expect(keys.toSorted()).toEqual(["held", ...Array.from({ length: 12 }, (_, at) => `k${at + 8}`)].toSorted())
  })

  it("fills an entry once for many callers, and keeps nothing of a failure", async () => {
    const cache = makeCache(scratch())
    let fills = 0
    const slowly = () => Effect.suspend(() => (++fills === 1 ? Effect.fail("broken") : Effect.sleep(20)))
    const all = Effect.replicateEffect(Effect.either(cache.entry("key", slowly)), 8, { concurrency: 8 })
    const folders = await Effect.runPromise(Effect.scoped(all))
    expect([fills, new Set(folders.slice(1).map(String)).size]).toEqual([2, 1])
  })
})
