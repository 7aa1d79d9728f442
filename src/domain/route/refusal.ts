import { judgesPassed } from "../acceptance.ts"
import type { Decision } from "./events.ts"
import { currentRound, type Route } from "./route.ts"
import { isTerminal, isWaiting } from "./states.ts"

const approvalRefusal = (route: Route, commit: string | undefined): string | null => {
  const round = currentRound(route)
  if (route.state === "accepted")
    return route.classified.deliverable === "report"
      ? null
      : "it is already accepted, and closes when its branch is merged"
  const held = route.hold?.type === "Blocked" ? route.hold.on : null
  if (round === undefined || (held !== "gate" && held !== "disagreement"))
    return "it has no draft that waits for approval"
  if (!judgesPassed(round)) return "a judge failed it, and an approval waives only the gate"
  if (commit === "") return "it was given before there was any work to see"
  return commit === undefined || commit === round.artifact?.commit ? null : "its commit has changed since that approval"
}

/** Why a person's decision does not apply to the route as it stands, or null if it does. */
export const refusalOf = (route: Route, { kind, commit }: Pick<Decision, "kind" | "commit">): string | null => {
  if (isTerminal(route.state)) return `its route is already ${route.state}`
  switch (kind) {
    case "approve":
      return approvalRefusal(route, commit)
    case "retry":
      return isWaiting(route.state) ? null : `it is ${route.state}, with nothing to retry`
    case "merged":
      return route.published === null && route.state !== "accepted" ? "nothing of it was published" : null
    default:
      return null
  }
}
