import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Run } from "../../domain/gate/run.ts"
import { RunCache } from "../../services/run-cache.ts"

/** Keeps runs in memory, by commit. */
export const memoryRunCache: Layer.Layer<RunCache> = Layer.sync(RunCache, () => {
  const runs = new Map<string, Run>()
  return {
    through: ({ commit, overlay, recipe, fresh, keeps }, run) =>
      Effect.suspend(() => {
        const key = JSON.stringify([commit, [...overlay], recipe])
        const kept = fresh ? undefined : runs.get(key)
        return kept ? Effect.succeed(kept) : Effect.tap(run, (done) => keeps(done) && runs.set(key, done))
      }),
  }
})
