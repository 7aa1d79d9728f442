import { availableParallelism } from "node:os"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { GateResult } from "../../domain/gate/result.ts"
import { couldNotRun, storable, storableFindings, strictly, withSecrets } from "../../domain/gate/verdict.ts"
import { examine } from "../../pipeline/gate/examine.ts"
import type { Runs } from "../../pipeline/gate/runner.ts"
import { describeCause, Unavailable } from "../../services/errors.ts"
import { Gate } from "../../services/gate.ts"
import type { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"
import type { RunCache } from "../../services/run-cache.ts"
import { Sandbox } from "../../services/sandbox.ts"
import { RunCacheLive } from "./run-cache.ts"
import { findSecrets } from "./secrets.ts"

const makeGate = Effect.gen(function* () {
  const context = yield* Effect.context<Runs>()
  const { redact, config } = yield* Project
  const sandbox = yield* Sandbox

  // A change that could not be scanned must not leave the machine, so here an internal error is no soft skip.
  const secrets: Gate["Type"]["secrets"] = (base, commit) =>
    findSecrets(base, commit).pipe(
      Effect.catchAllDefect(
        (defect) =>
          new Unavailable({
            service: "secrets",
            problem: `The scan for credentials failed: ${redact(describeCause(defect))}.`,
            fix: "Install school-core again. If that does not help, report this as a bug.",
          }),
      ),
      Effect.provide(context),
    )

  const internalError = (defect: unknown): Effect.Effect<GateResult> =>
    Effect.as(
      Effect.logDebug(Cause.die(defect)),
      couldNotRun("unavailable", `Internal error in the gate: ${describeCause(defect)}. Please report this as a bug.`),
    )

  return Gate.of({
    secrets: (base, commit) => Effect.map(secrets(base, commit), (found) => storableFindings(found, redact)),
    verify: (request) =>
      Effect.gen(function* () {
        // Runs may overlap only if they share no port and no folder.
        const isolated =
          (yield* sandbox.check) === "bubblewrap" &&
          !request.settings.network &&
          config.sandbox_paths.write.length === 0
        const found = yield* secrets(request.base, request.commit)
        const examined = yield* examine(request, isolated && availableParallelism() > 1).pipe(
          Effect.catchAllDefect(internalError),
          Effect.provide(context),
        )
        const result = withSecrets(examined, found)
        return storable(request.settings.strict ? strictly(result) : result, redact)
      }),
  })
})

export const GateLive: Layer.Layer<Gate | RunCache, never, Exclude<Runs, RunCache> | Sandbox | Git> =
  Layer.provideMerge(Layer.effect(Gate, makeGate), RunCacheLive)
