import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import type { Crew, CrewResult } from "../../domain/crews/crew.ts"
import { captureRef, type Order, type RuntimeIds } from "../../domain/dispatch.ts"
import { NO_USAGE } from "../../domain/evidence.ts"
import { currentRound } from "../../domain/route/route.ts"
import { type FirstMate, Orca } from "../../services/crews.ts"
import { Unavailable } from "../../services/errors.ts"
import type { Git } from "../../services/git.ts"
import { type Documents, Journal } from "../../services/journal.ts"
import type { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import type { Toolchain } from "../../services/toolchain.ts"
import { Workspaces } from "../../services/workspaces.ts"
import { type Ended, storedEnded } from "../dispatchers/ended.ts"
import { formatChanged } from "../dispatchers/format.ts"
import { setUp } from "../dispatchers/setup.ts"
import { asUnavailable } from "../state/store.ts"
import { type Cause, debrief } from "./debrief.ts"
import { retire } from "./retire.ts"
import { newSidecar, type Sidecar, takeSidecar } from "./sidecars.ts"
import { crewFor, planAt, spawnCrew } from "./spawn.ts"
import { NO_SIDECAR, sweepCrews } from "./sweep.ts"
import { awaitExit, watchCrew } from "./watch.ts"

export type Supervision =
  | Documents
  | FirstMate
  | Git
  | Journal
  | LocalStore
  | Orca
  | Project
  | Repository
  | Toolchain
  | Workspaces
type Step<A> = Effect.Effect<A, Unavailable, Supervision>

/** A sweep, or a runner that has just lost the claim, lets go of a sidecar within moments. */
const WHILE_HELD = Schedule.spaced("250 millis").pipe(Schedule.upTo("2 minutes"))

const NOTHING = { usage: NO_USAGE, runtime: {}, reportRef: null }

const attend = (crew: Crew): Step<Cause> =>
  Effect.gen(function* () {
    const limits = (yield* Project).config.crew
    const verdict = yield* watchCrew(crew, limits)
    if (verdict.kind === "said" && (verdict.line.verb === "done" || verdict.line.verb === "failed"))
      yield* awaitExit(crew, limits.grace)
    return verdict
  })

/** The project's formatter runs as it does for a local agent: in the sandbox, in a checkout of ours. */
const formatted = (order: Order, result: CrewResult): Step<CrewResult> =>
  Effect.gen(function* () {
    const { id, base, parents } = order.dispatch
    const { commit, ending } = result
    const lines = commit === null || ending !== "done" ? [] : ((yield* planAt(base))?.format ?? [])
    if (commit === null || lines.length === 0) return result
    const workspace = yield* (yield* Workspaces).acquire({ commit, purpose: "agent" })
    const { prepared } = yield* setUp(base, workspace)
    if (prepared === undefined) return result
    const capture = {
      path: workspace.path,
      start: commit,
      base,
      parents,
      message: order.commitMessage,
      ref: captureRef(id),
    }
    return { ...result, commit: yield* formatChanged(commit, capture, lines, prepared) }
  }).pipe(Effect.scoped)

const resultOf = ({ dispatch, deliverable }: Order, ended: Ended, teardown_ok: boolean): Step<CrewResult> =>
  Effect.gen(function* () {
    const commit = deliverable === "report" ? null : yield* (yield* Repository).resolve(captureRef(dispatch.id))
    return { ...ended, teardown_ok, commit }
  })

const finish = (order: Order, sidecar: Sidecar, debriefed: Ended): Step<CrewResult> =>
  Effect.gen(function* () {
    const refusal = yield* Effect.uninterruptible(retire(sidecar))
    // The capture may have found that the work is not whole.
    const ended = (yield* storedEnded(order)) ?? debriefed
    if (refusal === null) return yield* resultOf(order, ended, true)
    // Finished work that Orca cannot lead us to yet is waited for, not done again.
    if (ended.ending === "done" && order.deliverable === "change" && !sidecar.crew().captured)
      return yield* new Unavailable({ service: "orca", problem: refusal, fix: "The next cycle collects the work." })
    yield* Effect.logWarning(`The crew of ${order.issue.id} was not torn down. ${refusal} Then run \`school sweep\`.`)
    return yield* resultOf(order, ended, false)
  })

export const dispatchCrew = (order: Order, started: (ids: RuntimeIds) => Effect.Effect<void>): Step<CrewResult> =>
  Effect.gen(function* () {
    yield* (yield* Orca).ready
    for (const { dispatch, result, detail } of yield* sweepCrews)
      if (result === "kept") yield* Effect.logWarning(`The crew of ${dispatch} could not be swept. ${detail}`)
    const sidecar = yield* newSidecar(yield* crewFor(order))
    const cause = yield* spawnCrew(order, sidecar).pipe(
      Effect.flatMap(started),
      Effect.flatMap(() => attend(sidecar.crew())),
      Effect.catchTag("CrewUnavailableError", ({ message }) =>
        Effect.succeed<Cause>({ kind: "unspawned", why: message }),
      ),
    )
    return yield* finish(order, sidecar, yield* debrief(sidecar.crew(), cause))
  }).pipe(
    Effect.scoped,
    Effect.flatMap((result) => formatted(order, result)),
    Effect.catchTag("CrewUnavailableError", ({ message: note }) =>
      Effect.succeed<CrewResult>({ ...NOTHING, ending: "spawn_failure", note, commit: null, teardown_ok: true }),
    ),
  )

const awaitSidecar = ({ dispatch, issue }: Order): Effect.Effect<Sidecar | null, Unavailable, Project | Scope.Scope> =>
  takeSidecar(dispatch.id).pipe(
    Effect.flatMap((taken) =>
      taken === "held"
        ? new Unavailable({
            service: "crew",
            problem: `Another process on this machine still watches the crew of ${issue.id}.`,
            fix: "Wait for it, or end it.",
          })
        : Effect.succeed(typeof taken === "string" ? null : taken),
    ),
    Effect.retry({ schedule: WHILE_HELD, while: ({ service }) => service === "crew" }),
  )

/** A crew that another runner started may still be at work, and that runner adopts it. Until it is overdue, we wait. */
const leaveIfInFlight = ({ issue }: Order): Step<void> =>
  Effect.gen(function* () {
    const route = yield* Effect.mapError((yield* Journal).latest(issue.id), asUnavailable)
    const round = route && currentRound(route)
    if (round?.runtime.orca_worktree_id === undefined) return
    const { start_timeout, timeout } = (yield* Project).config.crew
    const overdue = Date.parse(round.startedAt) + start_timeout + timeout
    if ((yield* Clock.currentTimeMillis) >= overdue) return
    yield* new Unavailable({
      service: "crew",
      problem: "Its crew may still be at work on another runner.",
      fix: `That runner's next cycle adopts it; after ${new Date(overdue).toISOString()} any runner starts a new round.`,
    })
  })

export const recoverCrew = (order: Order, mode: "adopt" | "stop"): Step<CrewResult> =>
  Effect.gen(function* () {
    const sidecar = yield* awaitSidecar(order)
    const stored = yield* storedEnded(order)
    if (sidecar === null) {
      if (stored !== null) return yield* resultOf(order, stored, true)
      if (mode === "adopt") {
        yield* Effect.logWarning(`${order.issue.id}: ${NO_SIDECAR}`)
        yield* leaveIfInFlight(order)
      }
      return yield* resultOf(order, { ...NOTHING, ending: "interrupted", note: NO_SIDECAR }, mode === "stop")
    }
    if (stored !== null) return yield* finish(order, sidecar, stored)
    const cause: Cause = mode === "adopt" ? yield* attend(sidecar.crew()) : { kind: "cut_off" }
    return yield* finish(order, sidecar, yield* debrief(sidecar.crew(), cause))
  }).pipe(
    Effect.scoped,
    Effect.flatMap((result) => (mode === "stop" ? Effect.succeed(result) : formatted(order, result))),
  )
