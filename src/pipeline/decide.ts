import * as Effect from "effect/Effect"
import { reopens } from "../domain/agenda.ts"
import type { Decision } from "../domain/route/events.ts"
import { refusalOf } from "../domain/route/refusal.ts"
import { currentRound, type Route } from "../domain/route/route.ts"
import { BadInput, Unavailable } from "../services/errors.ts"
import { Journal } from "../services/journal.ts"
import { Lease } from "../services/lease.ts"
import type { Project } from "../services/project.ts"
import { Tracker } from "../services/tracker.ts"
import { randomSuffix } from "./now.ts"
import { orWarn } from "./or-warn.ts"
import { drive } from "./route/drive.ts"
import { settle, type SettleServices } from "./route/settle.ts"
import { MAX_DECISION_CHARS, update } from "./route/update.ts"
import { summaryNamed } from "./routes.ts"

export interface PersonsDecision {
  readonly kind: Exclude<Decision["kind"], "merged">
  /** The request of a `fix`, or the reason for any other. */
  readonly text?: string | undefined
  readonly by?: string | undefined
}

/** An approval is for the commit that the person could see, not for one that lands while we claim. */
const commitSeen = (route: Route | undefined): Pick<Decision, "commit"> => {
  const commit = route && currentRound(route)?.artifact?.commit
  return typeof commit === "string" ? { commit } : {}
}

const busy = ({ message }: { readonly message: string }): Unavailable =>
  new Unavailable({ service: "lease", problem: message, fix: "Nothing was changed." })

/**
 * Applies a person's decision to an issue or route, with all that follows from it short of running an agent: an
 * approval publishes at once; a `fix` or `retry` is taken up by the next cycle.
 */
export const decide = (
  name: string,
  { kind, text = "", by = "a person" }: PersonsDecision,
): Effect.Effect<Route, BadInput | Unavailable, SettleServices | Lease | Project | Tracker> =>
  Effect.gen(function* () {
    const journal = yield* Journal
    if (kind === "fix" && text.trim() === "")
      return yield* new BadInput({ problem: "The request is empty.", fix: "Say what the agent should change." })
    if (text.length > MAX_DECISION_CHARS)
      return yield* new BadInput({
        problem: `The text is over ${MAX_DECISION_CHARS} characters.`,
        fix: "Put the details in the issue.",
      })
    yield* journal.sync
    const named = summaryNamed(yield* journal.index, name)
    const id = named?.issue ?? name
    const seen = yield* journal.latest(id)
    const decision: Decision = { id: `cli-${yield* randomSuffix}`, kind, by, text, ...commitSeen(seen) }
    const refuse = (why: string): BadInput =>
      new BadInput({
        problem: `Cannot ${kind} ${name}: ${why}.`,
        fix: "Run `school status` to see each route and what it waits for.",
      })
    if (named?.bead !== seen?.opened.bead) return yield* refuse("the issue has a newer route")
    const opens = (route: Route | undefined): boolean =>
      route === undefined ? kind === "cancel" : route.state === "failed" && reopens(decision)
    const issue = opens(seen) ? (yield* (yield* Tracker).ready((other) => other === id)).issues[0] : undefined
    const applies = (route: Route | undefined): Effect.Effect<void, BadInput> => {
      if (opens(route)) return issue === undefined ? refuse("the tracker does not offer that issue") : Effect.void
      const refusal = route === undefined ? "it has no route" : refusalOf(route, decision)
      return refusal === null ? Effect.void : refuse(refusal)
    }
    // Asked before the claim too, since a `cancel` takes it by force.
    yield* applies(seen)
    const route = yield* Effect.gen(function* () {
      const claim = yield* (yield* Lease).claim(id, { force: kind === "cancel" })
      const latest = yield* Effect.tap(journal.latest(id), applies)
      const decided = yield* update(claim, latest, { id, issue, route: seen, decisions: [decision], conflicts: false })
      if (decided === undefined) return yield* refuse("someone else has it in the tracker")
      return yield* drive(claim, decided, decision.id, settle(claim))
    }).pipe(Effect.scoped, Effect.catchTags({ ClaimHeld: busy, LeaseLost: busy }))
    yield* orWarn(journal.sync)
    return route
  })
