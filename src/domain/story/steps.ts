import { quote } from "shell-quote"
import { judgesPassed } from "../acceptance.ts"
import { currentRound, type Route } from "../route/route.ts"
import { routeId } from "../route/view.ts"
import { oneLine } from "../text.ts"
import { isUnverified, standingOf } from "./standing.ts"

/** Something that a person can do next, as one line for a shell. */
export interface Step {
  readonly purpose: string
  readonly command: string
}

/** An issue id that would read as an option, or that cannot be shown as it is, gives way to the route's id. */
export const schoolCommand = (verb: string, { opened: { issue, bead } }: Route): string =>
  `school ${verb} ${quote([issue.startsWith("-") || oneLine(issue) !== issue ? routeId(bead) : issue])}`

/** `remote` is where branches are pushed, if anywhere: a reader elsewhere has to fetch them. */
const gitSteps = (route: Route, remote: string | null): { look: Array<Step>; merge: Array<Step> } => {
  const { published } = route
  const base = currentRound(route)?.dispatch.base
  if (published === null || base === undefined) return { look: [], merge: [] }
  const fetch = remote === null ? "" : `${quote(["git", "fetch", remote])} && `
  const branch = remote === null ? published.branch : `${remote}/${published.branch}`
  return {
    look: [{ purpose: "See the change", command: fetch + quote(["git", "diff", `${base.slice(0, 8)}...${branch}`]) }],
    merge: [{ purpose: "Merge it", command: fetch + quote(["git", "merge", branch]) }],
  }
}

/** The likeliest step comes first. A route that is closed, or that a newer one has replaced, has none. */
export const nextSteps = (route: Route, remote: string | null, superseded = false): ReadonlyArray<Step> => {
  const step = (purpose: string, verb: string, text?: string): Step => ({
    purpose,
    command: `${schoolCommand(verb, route)}${text === undefined ? "" : ` "${text}"`}`,
  })
  const run = (purpose: string): Step => ({ purpose, command: "school run" })
  const fix = step("Ask for a change", "fix", "what to change")
  const reject = step("Turn it down", "reject")
  const cancel = step("Drop it", "cancel")
  const { look, merge } = gitSteps(route, remote)
  const { lane } = standingOf(route, superseded)
  const round = currentRound(route)

  if (lane === "closed") return []
  if (lane === "failed") return [step("Try again", "retry")]
  if (lane === "ready") return [...merge, ...look, fix, reject]
  if (lane === "working") return [run("Go on, if no cycle is running"), cancel]
  if (route.state === "accepted") return [step("Close it, once read", "approve"), fix, reject]
  if (route.hold?.type !== "Blocked") return [run("Log the agent in, then"), cancel]
  switch (route.hold.on) {
    case "question":
      return [step("Answer", "fix", "your answer"), cancel]
    case "budget":
      return [step("Grant its budget again", "retry"), cancel]
    case "gate": {
      const waive = round !== undefined && judgesPassed(round) ? [step("Waive the gate", "approve")] : []
      // `status` shows the first step alone, so work that no test has seen must not lead with its approval.
      if (isUnverified(route))
        return [step("Mend the gate, then run it again", "retry"), ...look, ...waive, fix, reject]
      return waive.length > 0 ? [...waive, ...look, fix, reject] : [fix, ...look, reject]
    }
    case "disagreement":
    case "repair":
      return [fix, ...look, step("Try again", "retry"), reject]
  }
}
