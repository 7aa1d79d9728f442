import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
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
      const routes = yield* Effect.forEach(batches, (events) => journal.append(claim, batches[0][0].bead, events))
      return routes.at(-1)
    }),
  )
