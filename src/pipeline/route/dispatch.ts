import * as Effect from "effect/Effect"
import { commitMessage } from "../../domain/commit-message.ts"
import { type Delivery, type Dispatch, type Feedback, type Order } from "../../domain/dispatch.ts"
import type { Capability } from "../../domain/envelope.ts"
import { crewIdOf } from "../../domain/names.ts"
import type { NewEvent } from "../../domain/route/events.ts"
import { dispatchersFor } from "../../domain/route/fallback.ts"
import { findingsOf } from "../../domain/route/findings.ts"
import { currentRound, type Round, type Route } from "../../domain/route/route.ts"
import { bounded } from "../../domain/text.ts"
import { Dispatchers } from "../../services/dispatcher.ts"
import type { BadInput, Unavailable } from "../../services/errors.ts"
import type { Gate } from "../../services/gate.ts"
import { Journal } from "../../services/journal.ts"
import { type Admission, Learning } from "../../services/learning.ts"
import type { LeaseLost } from "../../services/lease.ts"
import { LocalStore } from "../../services/local-store.ts"
import type { Progress } from "../../services/progress.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { randomSuffix } from "../now.ts"
import type { Job } from "./job.ts"
import { record, type Recorded } from "./record.ts"
import { shareCapture } from "./share-capture.ts"
import { startingPoint } from "./starting-point.ts"

const MAX_NOTE_CHARS = 2000

export type DispatchServices = Dispatchers | Gate | Journal | Learning | LocalStore | Progress | Project | Repository
type Dispatched = Effect.Effect<Route, BadInput | LeaseLost | Unavailable, DispatchServices>

/** After a person's request, the agent also sees the findings that the person saw. */
const feedbackFor = (route: Route, last: Round | undefined): ReadonlyArray<Feedback> =>
  last !== undefined && route.feedback.every(({ from }) => from === "person")
    ? [...route.feedback, ...findingsOf(last)]
    : route.feedback

const orderFor = (
  job: Job,
  route: Route,
  dispatch: Dispatch,
  capability: Capability,
): Effect.Effect<Order, Unavailable, Repository | LocalStore> =>
  Effect.gen(function* () {
    const { classification, deliverable } = route.classified
    const last = route.afresh ? undefined : currentRound(route)
    const reportRef = deliverable === "report" ? (last?.artifact?.report_ref ?? null) : null
    const conventions = yield* (yield* Repository).conventions(dispatch.base)
    return {
      dispatch,
      issue: job.issue,
      deliverable,
      classification,
      capability,
      attempt: route.failedAttempts + 1,
      feedback: feedbackFor(route, last),
      earlierReport: reportRef === null ? null : yield* (yield* LocalStore).read(reportRef),
      context: [],
      commitMessage: commitMessage({ ...route.opened, classification, ...conventions }),
    }
  })

/** Journals the delivery, and shares its commit before the long wait for the gate. */
const receive = (
  { claim }: Job,
  route: Route,
  dispatch: Dispatch,
  { commit, reportRef, ...outcome }: Delivery,
): Recorded<Project | Gate> =>
  Effect.gen(function* () {
    const note = bounded((yield* Project).redact(outcome.note), MAX_NOTE_CHARS)
    const received = yield* record(claim, route.opened.bead, [
      { type: "Returned", work: dispatch.id, outcome: { ...outcome, note } },
      { type: "Captured", work: dispatch.id, commit, report_ref: reportRef },
    ])
    yield* shareCapture(claim, dispatch, commit)
    return received
  })

/** Waits for a delivery. If we are stopped first, the agent is stopped and its work so far is captured and journalled. */
const collect = (job: Job, route: Route, order: Order, delivery: Effect.Effect<Delivery, Unavailable>): Dispatched =>
  Effect.gen(function* () {
    const dispatcher = yield* (yield* Dispatchers).get(order.dispatch.dispatcher)
    const keep = (delivered: Delivery): Recorded<Project | Gate> => receive(job, route, order.dispatch, delivered)
    const salvage = Effect.ignore(Effect.flatMap(dispatcher.recover(order, "stop"), keep))
    return yield* Effect.uninterruptibleMask((restore) =>
      Effect.flatMap(
        Effect.onInterrupt(restore(delivery), () => salvage),
        keep,
      ),
    )
  }).pipe(
    Effect.withSpan("dispatch", {
      attributes: { "school.dispatcher": order.dispatch.dispatcher, "school.agent": order.dispatch.agent },
    }),
  )

/** An attempt keeps its agent, unless that has left the config. */
const keptAdmission = (
  { admitted, afresh }: Route,
  agents: ReadonlyArray<{ readonly name: string }>,
): Admission | null =>
  admitted !== null && !afresh && (agents.length === 0 || agents.some(({ name }) => name === admitted.agent))
    ? admitted
    : null

/** Runs one round of an agent. The intent is journalled first, so `recoverRound` can find the work after a crash. */
export const dispatchRound = (job: Job, route: Route): Dispatched =>
  Effect.gen(function* () {
    const { shift, claim, issue } = job
    const { bead } = route.opened
    const [learning, dispatchers] = [yield* Learning, yield* Dispatchers]
    const kept = keptAdmission(route, (yield* Project).config.agents)
    const admission = kept ?? (yield* learning.admit(route))
    const { feedback, ...point } = yield* startingPoint(route)
    const [first = "local", second = "local"] = dispatchersFor(
      route,
      yield* dispatchers.chain,
      point.start === point.base,
    )
    const name = first === "firstmate" && !(yield* shift.takeCrew) ? second : first
    const dispatch: Dispatch = {
      id: `${bead}.${route.rounds.length + 1}.${yield* randomSuffix}`,
      dispatcher: name,
      agent: admission.agent,
      cycle: shift.cycle,
      crew_id: name === "firstmate" ? crewIdOf(shift.cycle, issue.id) : null,
      ...point,
    }
    const { classification } = route.classified
    const context = yield* learning
      .context({ issue, classification, admission, base: point.base, cycle: shift.cycle })
      .pipe(Effect.withSpan("context"))
    const plain = yield* orderFor(job, route, dispatch, admission.capability)
    const order = { ...plain, context: context.sections, feedback: [...plain.feedback, ...feedback] }
    const admitted: ReadonlyArray<NewEvent> = kept === null ? [{ type: "Admitted", ...admission }] : []
    yield* record(claim, bead, [...admitted, { type: "Dispatched", dispatch, context: context.notes }])
    // A crew outlives us, so its record must too.
    const outliveUs = name === "local" ? Effect.void : (yield* Journal).checkpoint(claim)
    yield* outliveUs
    const services = yield* Effect.context<Journal | Progress>()
    const delivery = (yield* dispatchers.get(name)).dispatch(order, (runtime) =>
      record(claim, bead, [{ type: "Started", work: dispatch.id, runtime }]).pipe(
        Effect.zipRight(outliveUs),
        Effect.ignore,
        Effect.provide(services),
      ),
    )
    return yield* collect(job, route, order, delivery)
  })

/** Finds what became of a round that was cut off. */
export const recoverRound = (job: Job, route: Route, { dispatch }: Round): Dispatched =>
  Effect.gen(function* () {
    const { capability } = route.admitted ?? (yield* (yield* Learning).admit(route))
    const order = yield* orderFor(job, route, dispatch, capability)
    const dispatcher = yield* (yield* Dispatchers).get(dispatch.dispatcher)
    return yield* collect(job, route, order, dispatcher.recover(order, "adopt"))
  })
