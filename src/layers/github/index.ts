import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Route } from "../../domain/route/route.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Git } from "../../services/git.ts"
import type { Documents, Journal } from "../../services/journal.ts"
import type { Process } from "../../services/process.ts"
import { Project } from "../../services/project.ts"
import { Publisher } from "../../services/publisher.ts"
import { Tracker } from "../../services/tracker.ts"
import { once } from "../once.ts"
import type * as Adapter from "./adapter.ts"
import { asOutage, type Refusal } from "./failure.ts"

type Needs = Documents | Git | Journal | Process | Project

/** It has a pull request, or is on its way to one. */
const takesRoom = ({ classified, published, state }: Route): boolean =>
  classified.deliverable === "change" && (published !== null || state !== "blocked")

/** GitHub's issues as the tracker, and its pull requests and comments as the publisher. */
export const GitHubLive: Layer.Layer<Tracker | Publisher, never, Needs> = Layer.effectContext(
  Effect.gen(function* () {
    const context = yield* Effect.context<Needs>()
    const { config } = yield* Project
    const load = Effect.promise(() => import("./adapter.ts"))
    const session = yield* once(Effect.flatMap(load, ({ openSession }) => openSession))
    const call = <A, E extends { readonly _tag: string }>(
      use: (adapter: typeof Adapter) => Effect.Effect<A, E | Refusal, Needs | Adapter.Session>,
    ): Effect.Effect<A, Exclude<E, Refusal> | Unavailable> =>
      Effect.gen(function* () {
        const adapter = yield* load
        return yield* Effect.provideService(asOutage(use(adapter)), adapter.Session, yield* session)
      }).pipe(Effect.provide(context))
    return Context.make(Tracker, {
      ready: (wanted) => call((github) => github.ready(wanted)),
      isDone: (id) => call((github) => github.isDone(id)),
      claim: (issue) => call((github) => github.claim(issue)),
      withDiscussion: (issue) => call((github) => github.withDiscussion(issue)),
      instructions: (routes) => call((github) => github.instructions(routes)),
    }).pipe(
      Context.add(Publisher, {
        hasPullRequests: true,
        room: (open) => Effect.succeed(Math.max(0, config.github.max_open_prs - open.filter(takesRoom).length)),
        present: (route, report) => call((github) => github.present(route, report)),
      }),
    )
  }),
)
