import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { scriptedSandbox } from "../../src/layers/test/sandbox.ts"
import { memoryWorkspaces } from "../../src/layers/test/workspaces.ts"
import { Sandbox } from "../../src/services/sandbox.ts"
import { Workspaces } from "../../src/services/workspaces.ts"
import { captureOf } from "../support/checkouts.ts"

test("in memory too, the work of a holder that failed is found again and captured", () => {
  const disk = { commits: new Map([["base", new Map([["a", "one"]])]]), folders: new Map() }
  const agent = ({ cwd }) => (disk.folders.get(cwd).set("a", "two"), { code: null })
  const program = Effect.gen(function* () {
    const workspaces = yield* Workspaces
    const dispatch = Effect.gen(function* () {
      const { path } = yield* workspaces.acquire({ commit: "base", purpose: "agent", heldFor: "d1" })
      const confinement = { network: true, read: [], write: [path] }
      return yield* Effect.fail(yield* (yield* Sandbox).run({ argv: ["agent"], cwd: path, env: {} }, confinement))
    })
    expect(yield* Effect.flip(Effect.scoped(dispatch))).toMatchObject({ signal: "SIGKILL" })
    return yield* workspaces.capture(captureOf((yield* workspaces.abandoned("d1")).path, "base"))
  })
  const commit = program.pipe(
    Effect.scoped,
    Effect.provide([memoryWorkspaces(disk), scriptedSandbox(agent)]),
    Effect.runSync,
  )
  expect(disk.commits.get(commit)).toEqual(new Map([["a", "two"]]))
  expect(disk.folders.size).toBe(0)
})
