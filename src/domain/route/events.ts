import * as S from "effect/Schema"
import { Deliverable, Dispatch, FallbackReason, Feedback, Outcome, RuntimeIds } from "../dispatch.ts"
import { Capability, Classification, Diagnosis, Difficulty, Score } from "../envelope.ts"
import { ContextNote, JudgeRole, Review, SensorReading } from "../evidence.ts"
import { GateResult } from "../gate/result.ts"

const Text = S.NullOr(S.String)

/** A person's word on a route, from the CLI, a comment, a review, a check or a mail. */
export const Decision = S.Struct({
  /** Names its source, such as a comment, so that it is acted on once. */
  id: S.String,
  /** `reject` is also a pull request closed unmerged; `fix` is also an answer, a review or a failed check. */
  kind: S.Literal("approve", "reject", "fix", "retry", "cancel", "merged"),
  by: S.String,
  text: S.String,
  /** The commit that the person saw. An approval of any other commit is refused. */
  commit: S.optional(S.String),
})
export type Decision = typeof Decision.Type

/** One task's result for one agent. A later lesson with the same `attempt` replaces it: a person outweighs the judges. */
export const Lesson = S.Struct({
  attempt: S.Number,
  agent: S.String,
  domain: S.String,
  difficulty: Difficulty,
  score: Score,
  source: S.Literal("school", "person"),
  ms: S.Number,
  usd: S.NullOr(S.Number),
})
export type Lesson = typeof Lesson.Type

const event = <const Type extends string, Fields extends S.Struct.Fields>(
  type: Type,
  fields: Fields,
): S.Struct<{ type: S.Literal<[Type]>; at: typeof S.String } & Fields> =>
  S.Struct({ type: S.Literal(type), at: S.String, ...fields })

/** `work` is the id of the dispatch whose deliverable the evidence is about. */
export const RouteEvent = S.Union(
  event("Opened", {
    bead: S.String,
    issue: S.String,
    /** 1, and one more for each time that a person retried the issue after its route had ended. */
    generation: S.Number,
    title: S.String,
    labels: S.Array(S.String),
    url: Text,
    bd_id: Text,
    repository: Text,
  }),
  event("Classified", { classification: Classification, deliverable: Deliverable }),
  event("Planned", { plan_id: Text, plan_unit: Text, wayfinder_id: Text, knowledge_anchor: Text }),
  event("Admitted", { agent: S.String, capability: Capability, reason: S.String }),
  event("Dispatched", { dispatch: Dispatch, context: S.Array(ContextNote) }),
  event("Started", { work: S.String, runtime: RuntimeIds }),
  event("Returned", { work: S.String, outcome: Outcome }),
  event("Captured", { work: S.String, commit: Text, report_ref: Text }),
  event("Verified", { work: S.String, gate: GateResult, ms: S.Number }),
  event("Sensed", { work: S.String, reading: SensorReading, ms: S.Number }),
  event("Judged", { work: S.String, role: JudgeRole, review: Review }),
  event("Accepted", { work: S.String }),
  event("RepairAsked", {
    cause: S.Literal("findings", "unproven", "conflict"),
    reason: S.String,
    feedback: S.Array(Feedback),
  }),
  event("FellBack", { reason: FallbackReason, detail: S.String }),
  /** A wait that is nobody's fault and uses no attempt. With `redo`, the agent runs again afterwards. */
  event("Paused", { cycle: S.String, reason: S.String, diagnosis: Diagnosis, retry_at: Text, redo: S.Boolean }),
  event("AttemptFailed", {
    /** No further attempt follows, whatever the count. */
    final: S.optional(S.Boolean),
    cycle: S.String,
    reason: S.String,
    diagnosis: Diagnosis,
    feedback: S.Array(Feedback),
  }),
  event("Blocked", {
    on: S.Literal("question", "gate", "disagreement", "budget", "repair"),
    reason: S.String,
    diagnosis: Diagnosis,
  }),
  event("Decided", { decision: Decision }),
  event("Published", { branch: S.String, commit: S.String, draft: S.Boolean }),
  /** The tracker shows the route as it now stands. */
  event("Presented", { pull_request: S.NullOr(S.Struct({ number: S.Number, url: S.String })) }),
  event("Learned", { lesson: S.NullOr(Lesson), learning_ref: Text }),
)
export type RouteEvent = typeof RouteEvent.Type

export type EventOf<Type extends RouteEvent["type"]> = Extract<RouteEvent, { readonly type: Type }>

/** An event before the journal stamps it with the time. */
export type NewEvent = { [Type in RouteEvent["type"]]: Omit<EventOf<Type>, "at"> }[RouteEvent["type"]]
