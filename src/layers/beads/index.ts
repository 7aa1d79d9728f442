import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Journal } from "../../services/journal.ts"
import type { LocalStore } from "../../services/local-store.ts"
import type { Process } from "../../services/process.ts"
import type { Project } from "../../services/project.ts"
import { Publisher } from "../../services/publisher.ts"
import { Tracker } from "../../services/tracker.ts"
import { present } from "./present.ts"
import { claim, instructions, isDone, ready, withDiscussion } from "./tracker.ts"

type Needs = Journal | LocalStore | Process | Project

/** beads as the tracker. Results are branches, and a bead is closed once its branch is merged. */
export const BeadsLive: Layer.Layer<Tracker | Publisher, never, Needs> = Layer.effectContext(
  Effect.map(Effect.context<Needs>(), (context) =>
    Context.make(Tracker, {
      ready: (wanted) => Effect.provide(ready(wanted), context),
      isDone: (id) => Effect.provide(isDone(id), context),
      claim: (issue) => Effect.provide(claim(issue), context),
      withDiscussion: (issue) => Effect.provide(withDiscussion(issue), context),
      instructions: (routes) => Effect.provide(instructions(routes), context),
    }).pipe(
      Context.add(Publisher, {
        hasPullRequests: false,
        room: () => Effect.succeed(Infinity),
        present: (route, report) => Effect.provide(present(route, report), context),
      }),
    ),
  ),
)
