import { currentRound, type Route } from "../route/route.ts"
import { endingId, isRecorded } from "./commands.ts"

const STATUS_LABELS = ["school-working", "school-review", "school-blocked", "school-failed", "school-done"] as const
export type StatusLabel = (typeof STATUS_LABELS)[number]

export const isStatusLabel = (label: string): boolean => STATUS_LABELS.some((status) => status === label.toLowerCase())

interface Status {
  readonly label: StatusLabel
  readonly headline: string
  /** What a person can do now. It never opens with a command, so that no copy of it is taken for one. */
  readonly next: string
}

const wayOut = (route: Route): string => {
  switch (route.hold?.type === "Blocked" ? route.hold.on : null) {
    case "question":
      return "Answer with `/fix <your answer>`, or give up with `/reject`."
    case "budget":
      return "Raise `budget` in `.school/config.yaml` and reply `/retry`, or give up with `/reject`."
    case "gate":
      return currentRound(route)?.waived === true
        ? "Reply `/fix <what to change>` or `/reject`."
        : "Reply `/approve` to waive the gate for this commit, `/fix <what to change>`, or `/reject`."
    default:
      return "Reply `/fix <what to change>`, `/retry` or `/reject`."
  }
}

const wayBack = (route: Route): string =>
  isRecorded(route, endingId("cancel", route))
    ? "To start again, make the issue open and ready once more, then reply `/retry` on it."
    : "Reply `/retry` on the issue to start again."

/** A route's state in the words that every tracker and mail uses. */
export const statusOf = (route: Route): Status => {
  switch (route.state) {
    case "accepted":
      return {
        label: "school-review",
        headline: "Accepted",
        next:
          route.classified.deliverable === "report"
            ? "Reply `/approve` to close the issue, or `/fix <what to change>`."
            : "Merge it, or reply `/fix <what to change>` or `/reject`.",
      }
    case "blocked":
      return { label: "school-blocked", headline: "Needs your decision", next: wayOut(route) }
    case "failed":
      return { label: "school-failed", headline: "Failed", next: wayBack(route) }
    case "closed":
      return { label: "school-done", headline: "Done", next: "" }
    default:
      return { label: "school-working", headline: "In progress", next: "It goes on in the next cycle." }
  }
}
