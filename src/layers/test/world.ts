import type { Delivery, Order } from "../../domain/dispatch.ts"
import type { JudgeRole } from "../../domain/evidence.ts"
import { type Issue, type IssueDraft, issueOf } from "../../domain/issue.ts"
import type { Route } from "../../domain/route/route.ts"
import type { Instruction } from "../../services/tracker.ts"
import { emptyMemoryState, type MemoryState } from "./state.ts"

/** All that lies outside a runner, in memory. A test changes it between cycles and inspects it afterwards. */
export interface World {
  readonly state: MemoryState
  readonly issues: Array<Issue>
  readonly instructions: Array<Instruction>
  /** The default branch's commit. */
  tip: string
  /** How the default branch stands to a commit; `clean` where it is not listed. */
  readonly standings: Map<string, "merged" | "conflict">
  /** Each captured commit's parents. */
  readonly commits: Map<string, ReadonlyArray<string>>
  /** The runner's local store. */
  readonly files: Map<string, string>
  /** Every run of an agent, and the deliveries of those that finished, by dispatch id. */
  readonly orders: Array<Order>
  readonly deliveries: Map<string, Delivery>
  readonly reviews: Array<{ readonly role: JudgeRole; readonly dispatchId: string }>
  /** What the tracker shows for each issue. */
  readonly presented: Map<string, Route>
}

export const makeWorld = (issues: ReadonlyArray<IssueDraft> = []): World => ({
  state: emptyMemoryState(),
  issues: issues.map(issueOf),
  instructions: [],
  tip: "base",
  standings: new Map(),
  commits: new Map(),
  files: new Map(),
  orders: [],
  deliveries: new Map(),
  reviews: [],
  presented: new Map(),
})
