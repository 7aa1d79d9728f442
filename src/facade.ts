import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import * as ManagedRuntime from "effect/ManagedRuntime"
import * as S from "effect/Schema"
import { Config } from "./domain/config/schema.ts"
import type { Delivery } from "./domain/dispatch.ts"
import type { GateResult } from "./domain/gate/result.ts"
import { type IssueDraft, issueOf } from "./domain/issue.ts"
import { type CycleView, cycleView } from "./domain/route/cycle-view.ts"
import { type RouteView, viewOf } from "./domain/route/view.ts"
import { verifyRef } from "./layers/gate/verify-ref.ts"
import { type Live, liveLayer } from "./layers/live.ts"
import { type CycleOptions, runCycle } from "./pipeline/cycle.ts"
import { decide, type PersonsDecision } from "./pipeline/decide.ts"
import { dispatchAlone } from "./pipeline/dispatch-alone.ts"
import { type Plan, planCycle } from "./pipeline/plan.ts"
import { allRoutes, findRoute } from "./pipeline/routes.ts"
import { BadInput, type Unavailable } from "./services/errors.ts"
import { Progress, type ProgressEvent } from "./services/progress.ts"
import type { Env } from "./services/project.ts"

export interface SchoolOptions {
  /** Anywhere inside the repository. Default: the current folder. */
  readonly cwd?: string
  /** Default: this process's. */
  readonly env?: Env
  /** Used instead of `.school/config.yaml`, with the same keys. */
  readonly config?: typeof Config.Encoded
  readonly onProgress?: (event: ProgressEvent) => void
  /** Default: `console.warn`. */
  readonly onWarning?: (message: string) => void
}

/** Aborting stops the agents, keeps their work and releases the claims. */
interface Abortable {
  readonly signal?: AbortSignal
}

/** Each method answers as its command does with `--json`, and rejects with `BadInput` or `Unavailable`. */
export interface School {
  readonly run: (options?: CycleOptions & Abortable) => Promise<CycleView>
  readonly plan: (options?: Pick<CycleOptions, "issues" | "max">) => Promise<Plan>
  readonly status: () => Promise<{ readonly routes: ReadonlyArray<RouteView> }>
  readonly explain: (id: string) => Promise<RouteView>
  readonly decide: (id: string, decision: PersonsDecision) => Promise<RouteView>
  readonly verify: (
    options?: { readonly ref?: string; readonly base?: string; readonly labels?: ReadonlyArray<string> } & Abortable,
  ) => Promise<GateResult>
  /** Runs the agent and captures its commit, and no more: nothing is verified, judged or published. */
  readonly dispatch: (issue: IssueDraft, options?: Abortable) => Promise<Delivery>
  /** Ends the helper processes. Until then they keep this process alive. */
  readonly close: () => Promise<void>
}

const configOf = ({ config }: SchoolOptions): Effect.Effect<Config | undefined, BadInput> =>
  config === undefined
    ? Effect.succeed(undefined)
    : Effect.mapError(
        S.decode(Config, { onExcessProperty: "error" })(config),
        ({ message }) => new BadInput({ problem: `The config is not valid: ${message}`, fix: "Correct it." }),
      )

/** The pipeline for callers without Effect. Nothing starts until the first call. */
export const createSchool = (options: SchoolOptions = {}): School => {
  const { cwd, env, onProgress, onWarning = console.warn } = options
  const warnings = Logger.make(
    ({ logLevel, message }) => logLevel.label === "WARN" && onWarning([message].flat().join(" ")),
  )
  const logged = Effect.provide(Logger.replace(Logger.defaultLogger, warnings))
  const runtime = ManagedRuntime.make(
    Layer.unwrapEffect(Effect.map(configOf(options), (config) => liveLayer({ cwd, env, config }))).pipe(
      Layer.merge(Layer.succeed(Progress, { emit: (event) => Effect.sync(() => onProgress?.(event)) })),
      Layer.provideMerge(Logger.replace(Logger.defaultLogger, warnings)),
    ),
  )
  const settled = <A, E>(exit: Exit.Exit<A, E>): A => {
    if (Exit.isSuccess(exit)) return exit.value
    throw Cause.squash(exit.cause)
  }
  const call = <A>(
    program: Effect.Effect<A, BadInput | Unavailable, Live | Progress>,
    { signal }: Abortable = {},
  ): Promise<A> => runtime.runPromiseExit(program, signal && { signal }).then(settled)
  return {
    run: (cycle = {}) =>
      call(
        Effect.map(runCycle(cycle), (result) => cycleView([result])),
        cycle,
      ),
    plan: (plan) => call(planCycle(plan)),
    status: () => call(Effect.map(allRoutes, (routes) => ({ routes: routes.map(viewOf) }))),
    explain: (id) => call(Effect.map(findRoute(id), viewOf)),
    decide: (id, decision) => call(Effect.map(decide(id, decision), viewOf)),
    // It stands apart from the runtime, which would read the checkout's config.
    verify: ({ signal, ...request } = {}) =>
      Effect.runPromiseExit(
        logged(Effect.flatMap(configOf(options), (config) => verifyRef({ ...request, cwd, env, config }))),
        signal && { signal },
      ).then((exit) => settled(exit).result),
    dispatch: (issue, abortable) => call(dispatchAlone(issueOf(issue)), abortable),
    close: () => runtime.dispose(),
  }
}
