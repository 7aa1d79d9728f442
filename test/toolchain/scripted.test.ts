import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { expect, it } from "vitest"
import { DEFAULT_CONFIG } from "../../src/domain/config/schema.ts"
import { GateLive } from "../../src/layers/gate/index.ts"
import { liveLayer } from "../../src/layers/live.ts"
import { scriptedToolchain } from "../../src/layers/test/toolchain.ts"
import { Gate } from "../../src/services/gate.ts"
import { makeRepo } from "../support/repo.ts"

it("the gate judges by what a scripted toolchain reports", async () => {
  const repo = makeRepo()
  const [base, commit] = [repo.git("rev-parse", "HEAD"), repo.commit({ "bug.js": "" })]
  const toolchain = scriptedToolchain(({ path }) => [
    { name: "adds", status: existsSync(join(path, "bug.js")) ? "fail" : "pass" },
  ])
  const live = liveLayer({ cwd: repo.dir, env: repo.env, config: { ...DEFAULT_CONFIG, sandbox: "off" } })
  const settings = { ...DEFAULT_CONFIG.verify, commands: ["never run"] }
  const result = await Effect.flatMap(Gate, (gate) =>
    gate.verify({ base, commit, settings, labels: [], fixesBug: false }),
  ).pipe(Effect.provide(Layer.fresh(GateLive).pipe(Layer.provide(toolchain), Layer.provide(live))), Effect.runPromise)
  expect(result).toMatchObject({ project_gate: "fail", findings: [{ test: "adds" }] })
})
