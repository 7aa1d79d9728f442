import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Unavailable } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"
import { type Prepared, Toolchain, type VerifyPlan } from "../../services/toolchain.ts"
import type { Workspace } from "../../services/workspaces.ts"

const MAX_TROUBLE = 4000

/** The project's setup in an agent's workspace, as far as it got. */
export interface Setup {
  readonly plan?: VerifyPlan
  readonly prepared?: Prepared
  readonly trouble?: string
}

/** A setup that fails does not stop the agent: mending it may be the very task. */
export const setUp = (
  base: string,
  workspace: Workspace,
): Effect.Effect<Setup, Unavailable, Project | Toolchain | Scope.Scope> =>
  Effect.gen(function* () {
    const { config, redact } = yield* Project
    const toolchain = yield* Toolchain
    const plan = yield* toolchain.plan(base, config.verify)
    return yield* toolchain.prepare(plan, workspace).pipe(
      Effect.map((prepared): Setup => ({ plan, prepared })),
      Effect.catchTag("SetupFailed", ({ run }) =>
        Effect.succeed({ plan, trouble: `$ ${redact(run.command)}\n${redact(run.output).slice(-MAX_TROUBLE)}` }),
      ),
      Effect.catchIf(
        ({ service }) => service === "registry",
        ({ problem }) => Effect.succeed({ plan, trouble: redact(problem) }),
      ),
    )
  }).pipe(Effect.catchTag("ShellUnavailable", ({ reason }) => Effect.succeed({ trouble: reason })))
