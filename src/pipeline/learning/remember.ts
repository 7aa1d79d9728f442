import * as Effect from "effect/Effect"
import {
  Consolidation,
  CONSOLIDATION_INDEX,
  consolidationOf,
  consolidationPath,
  CONSOLIDATIONS,
  indexOf,
  KEPT_CYCLES,
} from "../../domain/learning/consolidation.ts"
import { lessonOf } from "../../domain/learning/lesson.ts"
import { storedAs } from "../../domain/learning/stored.ts"
import { trajectoryOf, trajectoryPath } from "../../domain/learning/trajectory.ts"
import type { EventOf } from "../../domain/route/events.ts"
import type { Route } from "../../domain/route/route.ts"
import { ContextSources } from "../../services/context.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Documents } from "../../services/journal.ts"
import { Repository } from "../../services/repository.ts"

/** None where the commit is not on this runner: one that held a secret is never pushed. */
const changedFiles = (route: Route): Effect.Effect<ReadonlyArray<string>, never, Repository> =>
  Effect.gen(function* () {
    const round = route.rounds.findLast(({ artifact }) => artifact?.commit)
    if (!round?.artifact?.commit) return []
    const changes = yield* (yield* Repository).changes(round.dispatch.base, round.artifact.commit)
    return changes.map(({ path }) => path)
  }).pipe(Effect.orElseSucceed(() => []))

export const learn = (
  route: Route,
): Effect.Effect<Omit<EventOf<"Learned">, "type" | "at">, Unavailable, ContextSources | Documents | Repository> =>
  Effect.gen(function* () {
    const path = trajectoryPath(route)
    const trajectory = trajectoryOf(route, yield* changedFiles(route))
    yield* (yield* Documents).put(path, trajectory)
    for (const source of yield* ContextSources) source.note?.(trajectory)
    return { lesson: lessonOf(route), learning_ref: `data/${path}` }
  })

/** The index is made afresh from the folder, so an entry that another runner wrote over comes back. */
export const consolidate = (cycle: string, routes: ReadonlyArray<Route>): Effect.Effect<void, Unavailable, Documents> =>
  Effect.gen(function* () {
    const documents = yield* Documents
    const trajectories = routes.map((route) => trajectoryOf(route, []))
    yield* documents.put(consolidationPath(cycle), consolidationOf(cycle, trajectories))
    const { cycles } = indexOf(storedAs(Consolidation, yield* documents.list(CONSOLIDATIONS)))
    for (const { session_id } of cycles.slice(KEPT_CYCLES))
      yield* documents.put(consolidationPath(session_id), undefined)
    yield* documents.put(CONSOLIDATION_INDEX, { cycles: cycles.slice(0, KEPT_CYCLES) })
  }).pipe(Effect.catchTag("BadInput", ({ message }) => Effect.logWarning(`The cycle was not indexed: ${message}`)))
