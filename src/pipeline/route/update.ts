import * as Effect from "effect/Effect"
import { reopens, type Task, unheard } from "../../domain/agenda.ts"
import type { Decision, NewEvent } from "../../domain/route/events.ts"
import { refusalOf } from "../../domain/route/refusal.ts"
import type { Route } from "../../domain/route/route.ts"
import { bounded } from "../../domain/text.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import type { Journal } from "../../services/journal.ts"
import type { Claim, LeaseLost } from "../../services/lease.ts"
import type { Progress } from "../../services/progress.ts"
import { Project } from "../../services/project.ts"
import type { Repository } from "../../services/repository.ts"
import { Tracker } from "../../services/tracker.ts"
import { openingFor, record } from "./record.ts"

export const MAX_DECISION_CHARS = 20_000

const CONFLICT: NewEvent = {
  type: "RepairAsked",
  cause: "conflict",
  reason: "the accepted change now conflicts with the default branch",
  feedback: [
    {
      from: "conflict",
      text: "The default branch has moved, and is merged into your workspace. Make both changes work together.",
    },
  ],
}

/** Opens a route if the issue needs one, and journals what the survey heard. `latest` was read under the claim. */
export const update = (
  claim: Claim,
  latest: Route | undefined,
  { issue, decisions, conflicts, route: surveyed }: Task,
): Effect.Effect<
  Route | undefined,
  BadInput | LeaseLost | Unavailable,
  Journal | Progress | Project | Repository | Tracker
> =>
  Effect.gen(function* () {
    const { redact } = yield* Project
    let route = latest
    const hear = (decision: Decision): NewEvent => ({
      type: "Decided",
      decision: { ...decision, text: bounded(redact(decision.text), MAX_DECISION_CHARS) },
    })
    const open = (): Effect.Effect<
      Route | undefined,
      LeaseLost | Unavailable,
      Journal | Progress | Project | Repository | Tracker
    > =>
      Effect.gen(function* () {
        if (issue === undefined || !(yield* (yield* Tracker).claim(issue))) return undefined
        const opening = yield* openingFor(issue, route)
        return yield* record(claim, opening[0].bead, opening)
      })
    route ??= yield* open()
    for (const decision of unheard(route, decisions)) {
      const reopened = route?.state === "failed" && reopens(decision) ? yield* open() : undefined
      route = reopened ?? route
      if (route === undefined) break
      const refusal = reopened === undefined ? refusalOf(route, decision) : null
      if (refusal !== null)
        yield* Effect.logWarning(`${claim.issue}: ${decision.by}'s ${decision.kind} does not apply, since ${refusal}.`)
      // A refused decision is journalled too, so that it is heard only once.
      route = yield* record(claim, route.opened.bead, [hear(decision)])
    }
    const stillConflicts =
      conflicts && route?.state === "accepted" && !route.due && route.published?.commit === surveyed?.published?.commit
    return route !== undefined && stillConflicts && issue !== undefined
      ? yield* record(claim, route.opened.bead, [CONFLICT])
      : route
  })
