import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { type BadInput, Unavailable } from "../../services/errors.ts"
import { Documents, Journal } from "../../services/journal.ts"
import { Lease } from "../../services/lease.ts"

export type Trouble = BadInput | Unavailable
export type Records = Documents | Journal | Lease

const LEASE = "exams and trials"

const busy = new Unavailable({
  service: "exam",
  problem: "Another `school exam` or `school learn` command is at work on this repository.",
  fix: "Wait for it to end, then run this one again.",
})

/** Runs on the latest records with nobody else writing them, so no run is paid for twice and no mark is lost. */
export const alone = <A, R>(work: Effect.Effect<A, Trouble, R>): Effect.Effect<A, Trouble, R | Journal | Lease> =>
  Effect.gen(function* () {
    const { lost } = yield* Effect.catchTag((yield* Lease).claim(LEASE), "ClaimHeld", () => busy)
    yield* (yield* Journal).sync
    // An interrupted race does not wait for its sides. The scope waits for the work before it gives up the claim.
    const working = yield* Effect.forkScoped(work)
    return yield* Effect.raceFirst(
      Fiber.join(working),
      Effect.mapError(lost, () => busy),
    )
  }).pipe(Effect.scoped)

/** Stored at once, since what it records took minutes or cost money. */
export const keep = (path: string, value: unknown): Effect.Effect<void, Trouble, Documents | Journal> =>
  Effect.gen(function* () {
    yield* (yield* Documents).put(path, value)
    yield* (yield* Journal).sync
  })
