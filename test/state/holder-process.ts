// A runner that claims an issue, appends the start of a route, says so and waits to be killed.
import * as Effect from "effect/Effect"
import { routeBatches, stateOf } from "../support/seed.ts"
import { runnerOn } from "./runner.ts"

const { issue, config } = JSON.parse(process.argv[2])

const hold = Effect.gen(function* () {
  const { lease, journal } = yield* runnerOn(stateOf({ dir: process.cwd(), env: process.env }, config))
  const claim = yield* lease.claim(issue)
  const [opening, ...rest] = routeBatches(issue, { end: "in_flight" })
  yield* journal.append(claim, issue, opening)
  yield* journal.checkpoint(claim)
  for (const events of rest) yield* journal.append(claim, issue, events)
  console.log("holding")
  yield* Effect.ignore(claim.lost)
})

await Effect.runPromise(Effect.scoped(hold))
