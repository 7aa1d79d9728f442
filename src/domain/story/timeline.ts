import type { Decision, RouteEvent } from "../route/events.ts"
import { currentRound, RETRY_LIMIT, type Route } from "../route/route.ts"
import { bounded } from "../text.ts"
import {
  duration,
  endingBadge,
  findingLine,
  gateBadge,
  reviewBadge,
  sensorBadge,
  shortCommit,
  spaced,
  type Tone,
} from "./words.ts"

/** One line of a route's history. */
export interface Moment {
  readonly at: string
  readonly type: RouteEvent["type"]
  readonly tone: Tone
  readonly title: string
  readonly detail: string
  readonly findings: ReadonlyArray<string>
}

const DECISIONS: Record<Decision["kind"], string> = {
  approve: "Approved",
  reject: "Rejected",
  fix: "Change asked",
  retry: "Retried",
  cancel: "Cancelled",
  merged: "Merged",
}

type Told = readonly [tone: Tone, title: string, detail?: string, findings?: ReadonlyArray<string>]

/** Null for bookkeeping. */
const tell = (route: Route, event: RouteEvent): Told | null => {
  switch (event.type) {
    case "Opened":
      return ["quiet", event.generation > 1 ? "Opened again" : "Opened", event.title]
    case "Classified": {
      const { intent, domain, difficulty } = event.classification
      return ["quiet", "Classified", `${intent}, ${domain}, ${difficulty}`]
    }
    case "Admitted":
      return ["quiet", `Admitted ${event.agent}`, event.reason]
    case "Dispatched": {
      const { id, agent, dispatcher } = event.dispatch
      const number = route.rounds.findIndex(({ dispatch }) => dispatch.id === id) + 1
      return number === 0 ? null : ["active", `Round ${number}`, `${agent} through ${dispatcher}`]
    }
    case "Returned": {
      const { tone, word } = endingBadge(event.outcome)
      return [tone, `The agent ${word} after ${duration(event.outcome.usage.ms)}`, event.outcome.note]
    }
    case "Verified": {
      const { tone, word } = gateBadge(event.gate)
      return [
        tone,
        `Gate ${word}`,
        event.gate.reason,
        event.gate.findings
          .filter(({ summary }) => !event.gate.reason.includes(summary))
          .map(({ check, summary }) => `${check}: ${summary}`),
      ]
    }
    case "Sensed": {
      const { tone, word } = sensorBadge(event.reading)
      return [tone, `Entire: ${word}`, event.reading.reason, event.reading.findings.map(findingLine)]
    }
    case "Judged": {
      const { tone, word } = reviewBadge(event.review)
      return [tone, `${event.role.toUpperCase()} ${word}`, event.review.reason, event.review.findings.map(findingLine)]
    }
    case "Accepted":
      return route.rounds.some(({ dispatch, accepted }) => accepted && dispatch.id === event.work)
        ? ["good", "Accepted"]
        : null
    case "RepairAsked":
      return ["attention", "Sent back for repair", event.reason]
    case "FellBack":
      return ["attention", `Fell back (${spaced(event.reason)})`, event.detail]
    case "Paused":
      return ["unchecked", "Paused", event.reason]
    case "AttemptFailed": {
      const earlier = route.events.slice(0, route.events.indexOf(event)).filter(({ type }) => type === event.type)
      return ["bad", `Attempt ${earlier.length + 1} of ${RETRY_LIMIT} failed`, event.reason]
    }
    case "Blocked":
      return ["attention", "Waits for a person", event.reason]
    case "Decided": {
      const { kind, by, text } = event.decision
      return [kind === "merged" ? "good" : "active", `${DECISIONS[kind]} by ${by}`, text]
    }
    case "Published":
      return [
        "quiet",
        event.draft ? "Offered as a draft" : "Published",
        `${event.branch} at ${shortCommit(event.commit)}`,
      ]
    case "Planned":
    case "Started":
    case "Captured":
    case "Presented":
    case "Learned":
      return null
  }
}

/** The route's history, or the part of it that these events of its journal tell. */
export const timelineOf = (route: Route, events: ReadonlyArray<RouteEvent> = route.events): ReadonlyArray<Moment> =>
  events.flatMap((event) => {
    const told = tell(route, event)
    if (told === null) return []
    const [tone, title, detail = "", findings = []] = told
    return [{ at: event.at, type: event.type, tone, title, detail, findings }]
  })

export const momentLine = ({ title, detail }: Moment): string => (detail === "" ? title : `${title}: ${detail}`)

// A request for a change may hold a whole log. `explain` shows more of it.
const LONGEST_REQUEST = 200

const ROUTINE: ReadonlySet<Moment["type"]> = new Set(["Classified", "Admitted"])

/** What a running cycle says of a route's newest events: no routine, and no reason twice. */
export const newsOf = (route: Route, newEvents: number): ReadonlyArray<Moment> => {
  const round = currentRound(route)
  const gateReason = round?.gate?.reason
  const sensorIsOff = round?.sensor?.status === "skipped" || round?.sensor?.status === "not_run"
  return timelineOf(route, route.events.slice(route.events.length - newEvents))
    .filter(({ type }) => !ROUTINE.has(type) && !(type === "Sensed" && sensorIsOff))
    .map((moment) =>
      moment.type === "Decided" ? { ...moment, detail: bounded(moment.detail, LONGEST_REQUEST) } : moment,
    )
    .map((moment) =>
      moment.type !== "Verified" && gateReason && moment.detail.includes(gateReason)
        ? { ...moment, detail: "" }
        : moment,
    )
}
