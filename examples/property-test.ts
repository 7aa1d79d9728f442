// A property of the real pipeline, over the test layers: a branch is published exactly when both judges pass it.
import assert from "node:assert/strict"
import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import { runCycle } from "school-core"
import { PASS_MARK } from "school-core/domain"
import { makeWorld, testLayer } from "school-core/testing"

const score = fc.integer({ min: 0, max: 100 })

await fc.assert(
  fc.asyncProperty(fc.record({ cto: score, coo: score }), async (scores) => {
    const world = makeWorld([{ id: "1" }])
    await Effect.runPromise(
      Effect.provide(runCycle(), testLayer(world, { judge: (role) => ({ score: scores[role] }) })),
    )
    assert.equal(world.state.branches.has("school/issue-1"), scores.cto >= PASS_MARK && scores.coo >= PASS_MARK)
  }),
  { seed: 1, numRuns: 50 },
)
console.log("The property holds.")
