import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type { JudgeRole } from "../../domain/evidence.ts"
import { type GateResult, plainlyFailed, unchecked } from "../../domain/gate/result.ts"
import { pause } from "../../domain/route/conclude.ts"
import type { NewEvent } from "../../domain/route/events.ts"
import type { Round, Route } from "../../domain/route/route.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Gate } from "../../services/gate.ts"
import { Judges } from "../../services/judges.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { Sensor } from "../../services/sensor.ts"
import type { Job } from "./job.ts"
import { record, type Recorded } from "./record.ts"
import { shareCapture } from "./share-capture.ts"

const NOTHING_CHANGED: GateResult = {
  ...unchecked("fail", "the change is empty"),
  findings: [
    {
      check: "proof",
      kind: "empty",
      settledBy: "author",
      summary: "The workspace holds no change.",
      advice: "Make the change. If none is needed or possible, end with `needs-decision:` and say why.",
    },
  ],
}

const timed = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<readonly [number, A], E, R> =>
  Effect.map(Effect.timed(effect), ([duration, value]) => [Math.round(Duration.toMillis(duration)), value])

/** The gate, with Entire beside it. A change that plainly failed does not wait for Entire. */
export const verifyRound = (
  { shift, claim, issue }: Job,
  route: Route,
  { dispatch, artifact }: Round,
): Recorded<Gate | Sensor | Project> =>
  Effect.gen(function* () {
    const { id: work, base } = dispatch
    const { deliverable, classification } = route.classified
    const commit = artifact?.commit ?? null
    if (deliverable === "report" || commit === null) {
      const gate =
        deliverable === "report"
          ? unchecked("not_applicable", "the issue asks for a report, not a change")
          : NOTHING_CHANGED
      return yield* record(claim, route.opened.bead, [{ type: "Verified", work, gate, ms: 0 }])
    }
    // The cycle that captured it may have been cut off before it could share it.
    if (dispatch.cycle !== shift.cycle) yield* shareCapture(claim, dispatch, commit)
    const sensing = yield* (yield* Sensor).read(base, commit).pipe(Effect.withSpan("entire"), timed, Effect.forkScoped)
    const request = {
      base,
      commit,
      settings: (yield* Project).config.verify,
      labels: issue.labels,
      fixesBug: classification.intent === "debug",
    }
    const [ms, gate] = yield* (yield* Gate).verify(request).pipe(Effect.withSpan("gate"), timed)
    if (gate.project_gate === "skipped" || gate.project_gate === "unavailable") {
      yield* Effect.logWarning(`${issue.id} is unverified: the gate is ${gate.project_gate} (${gate.reason}).`)
    }
    const events: Array<NewEvent> = [{ type: "Verified", work, gate, ms }]
    if (!plainlyFailed(gate)) {
      const [sensedMs, reading] = yield* Fiber.join(sensing)
      events.push({ type: "Sensed", work, reading, ms: sensedMs })
    }
    return yield* record(claim, route.opened.bead, events)
  }).pipe(Effect.scoped)

export const reportOf = (round: Round | undefined): Effect.Effect<string | null, Unavailable, LocalStore> => {
  const ref = round?.artifact?.report_ref ?? null
  return ref === null ? Effect.succeed(null) : Effect.flatMap(LocalStore, (store) => store.read(ref))
}

/** The judges that have yet to answer, side by side. Each answer is journalled as it comes, so none is paid for twice. */
export const reviewRound = (
  { shift, claim, issue }: Job,
  route: Route,
  round: Round,
  gate: GateResult,
  roles: ReadonlyArray<JudgeRole>,
): Recorded<Judges | LocalStore> =>
  Effect.gen(function* () {
    const judges = yield* Judges
    const { id: work, base } = round.dispatch
    const submission = {
      dispatchId: work,
      issue,
      deliverable: route.classified.deliverable,
      requests: route.feedback.filter(({ from }) => from === "person").map(({ text }) => text),
      base,
      commit: round.artifact?.commit ?? null,
      report: yield* reportOf(round),
      gate,
      sensor: round.sensor,
    }
    const oneAtATime = yield* Effect.makeSemaphore(1)
    let latest = route
    const reviews = yield* Effect.forEach(
      roles,
      (role) =>
        judges.review(role, submission).pipe(
          Effect.withSpan("judge", { attributes: { "school.judge": role } }),
          Effect.tap((review) =>
            record(claim, route.opened.bead, [{ type: "Judged", work, role, review }]).pipe(
              Effect.tap((judged) => (latest = judged)),
              oneAtATime.withPermits(1),
            ),
          ),
          Effect.map((review) => ({ role, ...review })),
        ),
      { concurrency: "unbounded" },
    )
    const mute = reviews.find(({ verdict }) => verdict === "not_run")
    if (mute === undefined) return latest
    const reason = `the ${mute.role.toUpperCase()} judge gave no verdict: ${mute.reason}`
    return yield* record(claim, route.opened.bead, [
      pause(shift.cycle, reason, { edge: "judge", mode: "missing_evidence", retryAt: mute.retry_at }),
    ])
  })
