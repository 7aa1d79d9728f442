import * as Effect from "effect/Effect"
import type { Step } from "../../domain/route/next-step.ts"
import { currentRound, type Route } from "../../domain/route/route.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import type { Journal } from "../../services/journal.ts"
import { Learning } from "../../services/learning.ts"
import type { Claim, LeaseLost } from "../../services/lease.ts"
import type { LocalStore } from "../../services/local-store.ts"
import { Notifier } from "../../services/notifier.ts"
import type { Progress } from "../../services/progress.ts"
import { Publisher } from "../../services/publisher.ts"
import type { Repository } from "../../services/repository.ts"
import { reportOf } from "./assess.ts"
import { offer } from "./offer.ts"
import { record } from "./record.ts"

export type SettleServices = Journal | Learning | LocalStore | Notifier | Progress | Publisher | Repository

/** Takes a step that runs no agent, test or judge. Null for any other. */
export const settle =
  (claim: Claim) =>
  (route: Route, step: Step): Effect.Effect<Route | null, BadInput | LeaseLost | Unavailable, SettleServices> =>
    Effect.gen(function* () {
      const { bead } = route.opened
      switch (step.do) {
        case "record":
          return yield* record(claim, bead, [step.event])
        case "offer":
          return yield* offer(claim, route, step)
        case "learn":
          return yield* record(claim, bead, [{ type: "Learned", ...(yield* (yield* Learning).learn(route)) }])
        case "present": {
          const pull_request = yield* (yield* Publisher).present(route, yield* reportOf(currentRound(route)))
          if (route.state === "blocked") yield* (yield* Notifier).ask(route)
          return yield* record(claim, bead, [{ type: "Presented", pull_request }])
        }
        default:
          return null
      }
    })
