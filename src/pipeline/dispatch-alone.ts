import * as Effect from "effect/Effect"
import { commitMessage } from "../domain/commit-message.ts"
import type { Delivery } from "../domain/dispatch.ts"
import type { Issue } from "../domain/issue.ts"
import { openRoute } from "../domain/route/fold.ts"
import { Dispatchers } from "../services/dispatcher.ts"
import type { BadInput, Unavailable } from "../services/errors.ts"
import { Learning } from "../services/learning.ts"
import type { Project } from "../services/project.ts"
import { Repository } from "../services/repository.ts"
import { randomSuffix } from "./now.ts"
import { openingFor } from "./route/record.ts"

/** Has a local agent work on an issue and captures its commit. Nothing is verified, judged, journalled or published. */
export const dispatchAlone = (
  issue: Issue,
): Effect.Effect<Delivery, BadInput | Unavailable, Dispatchers | Learning | Project | Repository> =>
  Effect.gen(function* () {
    const [repository, dispatchers] = [yield* Repository, yield* Dispatchers]
    yield* dispatchers.check
    const route = openRoute(yield* openingFor(issue, undefined))
    const { agent, capability } = yield* (yield* Learning).admit(route)
    const { branch: base_ref, commit: base } = yield* repository.tip
    const { classification, deliverable } = route.classified
    const id = `${route.opened.bead}.0.${yield* randomSuffix}`
    const order = {
      dispatch: {
        id,
        dispatcher: "local" as const,
        agent,
        cycle: id,
        crew_id: null,
        base_ref,
        base,
        start: base,
        parents: [base],
      },
      issue,
      deliverable,
      classification,
      capability,
      attempt: 1,
      feedback: [],
      earlierReport: null,
      context: [],
      commitMessage: commitMessage({ ...route.opened, classification, ...(yield* repository.conventions(base)) }),
    }
    return yield* (yield* dispatchers.get("local")).dispatch(order, () => Effect.void)
  })
