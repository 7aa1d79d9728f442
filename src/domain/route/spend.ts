import { addUsage, NO_USAGE, type Usage } from "../evidence.ts"
import type { RouteEvent } from "./events.ts"

export type Stage = "agent" | "gate" | "entire" | "judges"

export interface Spend {
  readonly stage: Stage
  readonly at: string
  readonly usage: Usage
}

const spendOf = (event: RouteEvent): Spend | null => {
  switch (event.type) {
    case "Returned":
      return { stage: "agent", at: event.at, usage: event.outcome.usage }
    case "Verified":
      return { stage: "gate", at: event.at, usage: { ...NO_USAGE, ms: event.ms } }
    case "Sensed":
      return { stage: "entire", at: event.at, usage: { ...NO_USAGE, ms: event.ms } }
    case "Judged":
      return { stage: "judges", at: event.at, usage: event.review.usage }
    default:
      return null
  }
}

export const spendsIn = (events: ReadonlyArray<RouteEvent>): ReadonlyArray<Spend> =>
  events.map(spendOf).filter((spend) => spend !== null)

export const usageIn = (events: ReadonlyArray<RouteEvent>): Usage =>
  spendsIn(events).reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE)
