import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import { readReview, unread } from "../../domain/entire.ts"
import type { SensorReading } from "../../domain/evidence.ts"
import { instructsAgents } from "../../domain/judging/instructions.ts"
import { Entire } from "../../services/entire.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { Workspaces } from "../../services/workspaces.ts"
import { EntireLive } from "./cli.ts"

export type SensorNeeds = Layer.Layer.Context<typeof EntireLive> | Repository | Workspaces

/** Reviews a throwaway checkout of the change, in which every agent's settings and instructions are the base's. */
export const sense = (base: string, commit: string): Effect.Effect<SensorReading, never, SensorNeeds> =>
  Effect.gen(function* () {
    const changes = yield* (yield* Repository).changes(base, commit)
    const overlay = new Map(
      changes.filter(({ path }) => instructsAgents(path)).map(({ path, before }) => [path, before]),
    )
    // Entire looks for the default branch, to tell whose commits it is reviewing.
    const main = { branch: "main", commit: base }
    const checkout = yield* (yield* Workspaces).acquire({ commit, purpose: "agent", base: main, overlay })
    const output = yield* (yield* Entire).review(checkout, base)
    return readReview(
      output,
      changes.map(({ path }) => path),
    )
  }).pipe(
    Effect.scoped,
    Effect.provide(EntireLive),
    Effect.catchAll(({ message }) => Effect.map(Project, ({ redact }) => unread("unavailable", redact(message)))),
    Effect.tap(({ status, reason }) =>
      status === "unavailable" ? Effect.logWarning(`Entire gave no review. ${reason}`) : Effect.void,
    ),
  )
