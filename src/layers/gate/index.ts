import { availableParallelism } from "node:os"
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { GateFinding, GateResult } from "../../domain/gate/result.ts"
import { couldNotRun, storable, storableFindings, strictly, withSecrets } from "../../domain/gate/verdict.ts"
import { redactor } from "../../domain/redaction.ts"
import { examine } from "../../pipeline/gate/examine.ts"
import type { Runs } from "../../pipeline/gate/runner.ts"
import { describeCause, Unavailable } from "../../services/errors.ts"
import { Gate } from "../../services/gate.ts"
import type { Git } from "../../services/git.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import type { RunCache } from "../../services/run-cache.ts"
import { Sandbox } from "../../services/sandbox.ts"
import { RunCacheLive } from "./run-cache.ts"
import { findSecrets } from "./secrets.ts"

interface Scan {
  readonly findings: ReadonlyArray<GateFinding>
  /** Also redacts what the scan found, which a test's name, a path or a command's output may repeat. */
  readonly hide: (text: string) => string
}

const makeGate = Effect.gen(function* () {
  const context = yield* Effect.context<Runs | Process>()
  const { redact, config } = yield* Project
  const sandbox = yield* Sandbox

  // A change that could not be scanned must not leave the machine, so here an internal error is no soft skip.
  const scan = (base: string, commit: string): Effect.Effect<Scan, Unavailable> =>
    findSecrets(base, commit).pipe(
      Effect.map(({ findings, values }) => {
        const withoutFound = redactor({ values })
        return { findings, hide: (text: string) => redact(withoutFound(text)) }
      }),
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
    secrets: (base, commit) => Effect.map(scan(base, commit), ({ findings, hide }) => storableFindings(findings, hide)),
    verify: (request) =>
      Effect.gen(function* () {
        // Runs may overlap only if they share no port and no folder.
        const isolated =
          (yield* sandbox.check) === "bubblewrap" &&
          !request.settings.network &&
          config.sandbox_paths.write.length === 0
        const { findings, hide } = yield* scan(request.base, request.commit)
        const examined = yield* examine(request, isolated && availableParallelism() > 1).pipe(
          Effect.catchAllDefect(internalError),
          Effect.provide(context),
        )
        const result = withSecrets(examined, findings)
        return storable(request.settings.strict ? strictly(result) : result, hide)
      }),
  })
})

export const GateLive: Layer.Layer<Gate | RunCache, never, Exclude<Runs, RunCache> | Sandbox | Git | Process> =
  Layer.provideMerge(Layer.effect(Gate, makeGate), RunCacheLive)
