import * as Effect from "effect/Effect"
import { choose } from "../../domain/learning/admission.ts"
import { capabilityOf, taskRoleOf } from "../../domain/learning/capability.ts"
import { EXAM_RESULTS, firstScoresOf } from "../../domain/learning/exam.ts"
import { type Policy, policyOf, RULINGS, rulingsOf } from "../../domain/learning/policy.ts"
import { lessonsOf } from "../../domain/learning/scores.ts"
import type { Route } from "../../domain/route/route.ts"
import { Agents } from "../../services/agents.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import { Documents, Journal } from "../../services/journal.ts"
import type { Admission } from "../../services/learning.ts"

export const currentPolicy: Effect.Effect<Policy, BadInput | Unavailable, Documents> = Effect.map(
  Effect.flatMap(Documents, (documents) => documents.list(RULINGS)),
  (stored) => policyOf(rulingsOf(stored)),
)

export const admit = (route: Route): Effect.Effect<Admission, BadInput | Unavailable, Agents | Journal | Documents> =>
  Effect.gen(function* () {
    const { opened, classified, admitted, diagnosis } = route
    const { domain, difficulty } = classified.classification
    const policy = yield* currentPolicy
    const { agent, standing, reason, escalated } = choose(
      yield* (yield* Agents).approved,
      {
        domain,
        difficulty,
        // Not the route's own id, which `school plan` cannot know.
        seed: `${opened.issue} ${opened.generation} ${route.failedAttempts}`,
        before: admitted && diagnosis && { agent: admitted.agent, next: diagnosis.next_action },
      },
      {
        lessons: lessonsOf(yield* (yield* Journal).index),
        firstScores: firstScoresOf(yield* (yield* Documents).list(EXAM_RESULTS)),
      },
      policy,
    )
    const bundle = capabilityOf(agent, standing.role, taskRoleOf(classified), policy)
    const escalation = escalated ? ["admitted_below_score", ...bundle.escalation] : bundle.escalation
    return { agent: agent.name, capability: { ...bundle, escalation }, reason }
  })
