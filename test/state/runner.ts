import { spawn } from "node:child_process"
import { once } from "node:events"
import { createRequire } from "node:module"
import { fileURLToPath } from "node:url"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { Documents, Journal } from "../../src/services/journal.ts"
import { Lease } from "../../src/services/lease.ts"
import { routeBatches } from "../support/seed.ts"

/** One runner's ports, until the scope closes. */
export const runnerOn = (layer) =>
  Effect.flatMap(Layer.build(layer), (context) =>
    Effect.provide(Effect.all({ journal: Journal, documents: Documents, lease: Lease }), context),
  )

/** Claims an issue, appends a route and releases it. */
export const record = ({ lease, journal }, issue, batches = routeBatches(issue)) =>
  Effect.scoped(
    Effect.gen(function* () {
      const claim = yield* lease.claim(issue)
      const routes = yield* Effect.forEach(batches, (events) =>
        journal.append(claim, batches[0][0].bead ?? issue, events),
      )
      return routes.at(-1)
    }),
  )

/** Runs a generator in a scope. It is given the warnings that have been logged so far. */
export const scenario = (body) => () => {
  const warnings = []
  const logger = Logger.make(({ message }) => warnings.push(String(message)))
  return Effect.gen(() => body(warnings)).pipe(
    Effect.scoped,
    Effect.provide(Logger.replace(Logger.defaultLogger, logger)),
    Effect.runPromise,
  )
}

/** Another process, which holds the issue with a route in flight. Only its opening has been checkpointed. */
export const holderIn = (repo, issue, config = {}) =>
  Effect.acquireRelease(
    Effect.promise(async () => {
      const script = fileURLToPath(new URL("holder-process.ts", import.meta.url))
      const args = [
        "--import",
        createRequire(import.meta.url).resolve("tsx"),
        script,
        JSON.stringify({ issue, config }),
      ]
      const child = spawn(process.execPath, args, {
        cwd: repo.dir,
        env: repo.env,
        stdio: ["ignore", "pipe", "inherit"],
      })
      const ended = once(child, "close")
      await once(child.stdout, "data")
      const kill = Effect.promise(() => (child.kill("SIGKILL"), ended))
      return { pid: child.pid, kill, ended: Effect.promise(() => ended) }
    }),
    ({ kill }) => kill,
  )
