import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { FIRST_POLICY } from "../../domain/learning/policy.ts"
import { admit, currentPolicy } from "../../pipeline/learning/admit.ts"
import { gatherContext } from "../../pipeline/learning/context.ts"
import { consolidate, learn } from "../../pipeline/learning/remember.ts"
import { examSpending } from "../../pipeline/learning/spending.ts"
import { Agents } from "../../services/agents.ts"
import { ContextSources } from "../../services/context.ts"
import { Documents, Journal } from "../../services/journal.ts"
import { Learning } from "../../services/learning.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import type { Workspaces } from "../../services/workspaces.ts"
import type { Base } from "../base.ts"
import { ContextSourcesLive } from "../context/index.ts"

type Needs = Agents | Journal | Documents | Repository | Project | ContextSources

/** Learning over whichever context sources are provided. */
export const LearningOverSources: Layer.Layer<Learning, never, Needs> = Layer.effect(
  Learning,
  Effect.gen(function* () {
    const provided = Effect.provide(
      Context.pick(Agents, Journal, Documents, Repository, Project, ContextSources)(yield* Effect.context<Needs>()),
    )
    return {
      admit: (route) => provided(admit(route)),
      context: ({ issue, admission, base, cycle }) =>
        currentPolicy.pipe(
          Effect.orElseSucceed(() => FIRST_POLICY),
          Effect.flatMap((policy) => gatherContext({ issue, base, cycle }, policy, admission.capability.skills)),
          provided,
        ),
      learn: (route) => provided(learn(route)),
      spending: provided(examSpending),
      consolidate: (cycle, routes) => provided(consolidate(cycle, routes)),
    }
  }),
)

export const LearningLive: Layer.Layer<
  Learning | ContextSources,
  never,
  Base | Agents | Journal | Documents | Repository | Workspaces
> = Layer.provideMerge(LearningOverSources, ContextSourcesLive)
