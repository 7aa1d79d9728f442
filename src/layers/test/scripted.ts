import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Delivery, type Order, runFile } from "../../domain/dispatch.ts"
import type { DispatcherName } from "../../domain/envelope.ts"
import { type JudgeRole, NO_USAGE, type Review, type SensorReading } from "../../domain/evidence.ts"
import { type GateResult, unchecked } from "../../domain/gate/result.ts"
import { type Dispatcher, Dispatchers } from "../../services/dispatcher.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Gate, type GateRequest } from "../../services/gate.ts"
import { Judges, type Submission } from "../../services/judges.ts"
import { Sensor } from "../../services/sensor.ts"
import type { World } from "./world.ts"

/** The fields that differ from a plain success, at once or after an effect such as a sleep. */
type Answer<A> = Partial<A> | Effect.Effect<Partial<A>, Unavailable>

/** What the agent, the gate and the judges answer. Where it is silent, each succeeds. */
export interface Script {
  readonly agent?: (order: Order) => Answer<Delivery>
  readonly gate?: (request: GateRequest) => Answer<GateResult>
  readonly judge?: (role: JudgeRole, submission: Submission) => Answer<Review>
  readonly sensor?: SensorReading
  /** Default: `local` alone. */
  readonly dispatchers?: ReadonlyArray<DispatcherName>
}

const answered = <A>(success: A, ask: () => Answer<A> | undefined): Effect.Effect<A, Unavailable> =>
  Effect.suspend(() => {
    const answer = ask() ?? {}
    const fields = (Effect.isEffect(answer) ? answer : Effect.succeed(answer)) as Effect.Effect<Partial<A>, Unavailable>
    return Effect.map(fields, (given) => ({ ...success, ...given }))
  })

const CUT_OFF: Delivery = {
  ending: "interrupted",
  note: "",
  usage: NO_USAGE,
  runtime: {},
  commit: null,
  reportRef: null,
}

const scriptedDispatcher = (world: World, script: Script): Dispatcher => ({
  dispatch: (order, started) =>
    Effect.gen(function* () {
      const { id, parents } = order.dispatch
      world.orders.push(order)
      yield* started({})
      const commit = order.deliverable === "change" ? `commit-${id}` : null
      const done: Delivery = { ...CUT_OFF, ending: "done", commit, reportRef: runFile(id, "report.md") }
      const delivery = yield* answered(done, () => script.agent?.(order))
      if (delivery.commit !== null) world.commits.set(delivery.commit, parents)
      if (delivery.reportRef !== null) world.files.set(delivery.reportRef, `The report of ${id}.`)
      world.deliveries.set(id, delivery)
      return delivery
    }),
  recover: ({ dispatch }) => Effect.sync(() => world.deliveries.get(dispatch.id) ?? CUT_OFF),
})

const PASSED: GateResult = { ...unchecked("skipped", "scripted"), project_gate: "pass", environment: "host" }
const APPROVED: Review = { verdict: "PASS", score: 90, findings: [], reason: "", usage: NO_USAGE }

export const scriptedLayer = (world: World, script: Script): Layer.Layer<Dispatchers | Gate | Judges | Sensor> =>
  Layer.succeedContext(
    Context.make(Dispatchers, {
      chain: Effect.succeed(script.dispatchers ?? ["local" as const]),
      get: () => Effect.succeed(scriptedDispatcher(world, script)),
      check: Effect.void,
    }).pipe(
      Context.add(Gate, {
        verify: (request) => answered(PASSED, () => script.gate?.(request)),
        secrets: () => Effect.succeed([]),
      }),
      Context.add(Judges, {
        review: (role, submission) =>
          answered(APPROVED, () => {
            world.reviews.push({ role, dispatchId: submission.dispatchId })
            return script.judge?.(role, submission)
          }),
      }),
      Context.add(Sensor, {
        read: () => Effect.succeed(script.sensor ?? { status: "skipped", reason: "scripted", findings: [] }),
      }),
    ),
  )
