import type { RouteEvent } from "./events.ts"

export interface Owner {
  readonly authority: string
  /** The envelope's fields that it may set, by their path or its start. */
  readonly fields: ReadonlyArray<string>
}

const TRACKER: Owner = { authority: "tracker", fields: ["route_id", "bd_id"] }
const RUNTIME: Owner = { authority: "runtime adapters", fields: ["runtime"] }
const EXECUTION: Owner = { authority: "execution", fields: ["artifact"] }
const JUDGMENT: Owner = { authority: "judges and acceptance", fields: ["judgment"] }
const NORMALISER: Owner = { authority: "outcome normaliser", fields: ["outcome"] }

/** Whose word each event is. No event sets another's fields; `outcome` is derived from them all. */
export const OWNERS: Readonly<Record<RouteEvent["type"], Owner>> = {
  Opened: TRACKER,
  Classified: {
    authority: "route resolver",
    fields: ["intent", "domain", "difficulty", "primary_workflow", "overlays", "route_reason"],
  },
  Planned: { authority: "plan", fields: ["plan_id", "plan_unit", "wayfinder_id", "knowledge_anchor"] },
  Admitted: { authority: "capability resolver", fields: ["capability"] },
  Dispatched: RUNTIME,
  Started: RUNTIME,
  Returned: RUNTIME,
  Captured: EXECUTION,
  Published: EXECUTION,
  Verified: { authority: "project verification", fields: ["verification.project_gate"] },
  Sensed: { authority: "Entire adapter", fields: ["verification.entire"] },
  Judged: JUDGMENT,
  Accepted: JUDGMENT,
  RepairAsked: NORMALISER,
  FellBack: NORMALISER,
  Paused: NORMALISER,
  AttemptFailed: NORMALISER,
  Blocked: NORMALISER,
  Learned: NORMALISER,
  Decided: TRACKER,
  Presented: TRACKER,
}
