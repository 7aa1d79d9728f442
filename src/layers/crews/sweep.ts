import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Crew } from "../../domain/crews/crew.ts"
import { keepVigil } from "../../domain/crews/vigil.ts"
import { captureRef } from "../../domain/dispatch.ts"
import { CREW_STATUS } from "../../domain/route/fold.ts"
import { currentRound, type Route } from "../../domain/route/route.ts"
import { isTerminal } from "../../domain/route/states.ts"
import { sweptCrewPath } from "../../domain/state/projections.ts"
import type { Orca } from "../../services/crews.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import type { Git } from "../../services/git.ts"
import { Documents, Journal } from "../../services/journal.ts"
import type { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { Workspaces } from "../../services/workspaces.ts"
import { cacheDir } from "../cache-dir.ts"
import { cutOffRun, storedEnded } from "../dispatchers/ended.ts"
import { recordRun } from "../dispatchers/local.ts"
import { isTooLarge } from "../dispatchers/uncaptured.ts"
import { onDisk } from "../files.ts"
import { scratchFolder } from "../scratch.ts"
import { type Cause, debrief } from "./debrief.ts"
import { retire } from "./retire.ts"
import { sidecarIds, takeSidecar } from "./sidecars.ts"
import { lookout } from "./watch.ts"

type Needs = Documents | Git | Journal | LocalStore | Orca | Project | Repository | Workspaces

export interface Swept {
  readonly dispatch: string
  /** `running` is in good hands. `kept` should have gone, and could not. */
  readonly result: "removed" | "running" | "kept"
  readonly detail: string
}

export const NO_SIDECAR =
  "This machine has no sidecar for the crew, so its record is kept. Run `school sweep` on the runner that spawned it."

const removed = (dispatch: string, commit: string | null): Swept => ({
  dispatch,
  result: "removed",
  detail: commit === null ? "It held no work." : `Its work is in ${captureRef(dispatch)}.`,
})

/** Null while the crew is at work for a route that will adopt it. */
const causeToEnd = (crew: Crew): Effect.Effect<Cause | null, BadInput | Unavailable, Journal | Project> =>
  Effect.gen(function* () {
    const vigil = { startedAt: crew.startedAt, blockedSince: null }
    const { config } = yield* Project
    const seen = keepVigil(vigil, yield* lookout(crew), yield* Clock.currentTimeMillis, config.crew)
    if (seen.kind !== "waiting") return seen
    const route = yield* (yield* Journal).latest(crew.issue)
    const round = route === undefined || isTerminal(route.state) ? undefined : currentRound(route)
    return round?.dispatch.id === crew.dispatch.id && round.artifact === null ? null : { kind: "cut_off" }
  })

const sweepCrew = (dispatch: string): Effect.Effect<ReadonlyArray<Swept>, never, Needs> => {
  const as = (result: Swept["result"], detail: string): ReadonlyArray<Swept> => [{ dispatch, result, detail }]
  return Effect.gen(function* () {
    const sidecar = yield* takeSidecar(dispatch)
    if (sidecar === "missing") return []
    if (sidecar === "held") return as("running", "A live runner is watching it.")
    if (sidecar === "unreadable") return as("kept", "Its sidecar cannot be read. Look for its worktree in Orca.")
    const crew = sidecar.crew()
    if ((yield* storedEnded(crew)) === null) {
      const cause = yield* causeToEnd(crew)
      if (cause === null) return as("running", "It is still at work. The next cycle adopts it.")
      yield* debrief(crew, cause)
    }
    const refusal = yield* retire(sidecar)
    if (refusal !== null) return as("kept", refusal)
    const { crew_id } = crew.dispatch
    const status = CREW_STATUS[(yield* storedEnded(crew))?.ending ?? "interrupted"]
    if (crew_id !== null) yield* (yield* Documents).put(sweptCrewPath(crew_id), { status })
    return [removed(dispatch, yield* (yield* Repository).resolve(captureRef(dispatch)))]
  }).pipe(
    Effect.scoped,
    Effect.catchAll(({ message }) => Effect.succeed(as("kept", message))),
  )
}

/** Captures and tears down the crews that nobody waits for. A route that still wants such work finds it stored. */
export const sweepCrews: Effect.Effect<ReadonlyArray<Swept>, Unavailable, Needs> = sidecarIds.pipe(
  Effect.flatMap(Effect.forEach(sweepCrew)),
  Effect.map((swept) => swept.flat()),
)

/** A round that was cut off, of which this machine has no sidecar. An open route recovers its local round by itself. */
const sweepRound = (route: Route): Effect.Effect<ReadonlyArray<Swept>, Unavailable, Needs> =>
  Effect.gen(function* () {
    const round = currentRound(route)
    if (round === undefined || round.artifact !== null) return []
    const { dispatch } = round
    const { id, start, base, parents } = dispatch
    const ended = yield* storedEnded(round)
    if (dispatch.dispatcher !== "local") {
      const known = ended !== null || (yield* sidecarIds).includes(id)
      return known ? [] : [{ dispatch: id, result: "kept" as const, detail: NO_SIDECAR }]
    }
    const workspaces = yield* Workspaces
    const workspace = isTerminal(route.state) ? yield* workspaces.abandoned(id) : null
    if (workspace === null) return []
    if (ended === null) yield* recordRun(round, yield* cutOffRun(round))
    const message = `Keep the unfinished work of ${id}`
    return yield* workspaces.capture({ path: workspace.path, start, base, parents, message, ref: captureRef(id) }).pipe(
      Effect.map((commit) => [removed(id, commit)]),
      Effect.catchIf(isTooLarge, ({ problem }) =>
        Effect.succeed([{ dispatch: id, result: "kept" as const, detail: problem }]),
      ),
    )
  }).pipe(Effect.scoped)

/** Cleans up after every dead run: crews, the workspaces of routes that have ended, and scratch folders. */
export const sweepAll: Effect.Effect<ReadonlyArray<Swept>, BadInput | Unavailable, Needs> = Effect.gen(function* () {
  const [journal, project] = [yield* Journal, yield* Project]
  yield* Effect.catchAll(journal.refresh, ({ message }) => Effect.logWarning(message))
  const crews = yield* sweepCrews
  const beads = (yield* journal.index).filter(({ state }) => state !== "closed").map(({ bead }) => bead)
  const rounds = yield* Effect.forEach(yield* journal.read(beads), sweepRound)
  // Making a scratch folder removes those of dead processes.
  yield* Effect.scoped(Effect.forEach([project.storeDir, yield* onDisk(() => cacheDir(project))], scratchFolder))
  return [...crews, ...rounds.flat()]
})
