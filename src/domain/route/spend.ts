import { addUsage, NO_USAGE, type Usage } from "../evidence.ts"
import type { RouteEvent } from "./events.ts"

export type Stage = "agent" | "gate" | "entire" | "judges"

export interface Spend {
  readonly stage: Stage
  readonly at: string
  readonly usage: Usage
}

export const spendsIn = (events: ReadonlyArray<RouteEvent>): ReadonlyArray<Spend> =>
  events.flatMap((event): ReadonlyArray<Spend> => {
    const { at } = event
    switch (event.type) {
      case "Returned":
        return [{ stage: "agent", at, usage: event.outcome.usage }]
      case "Verified":
        return [{ stage: "gate", at, usage: { ...NO_USAGE, ms: event.ms } }]
      case "Sensed":
        return [{ stage: "entire", at, usage: { ...NO_USAGE, ms: event.ms } }]
      case "Judged":
        return [{ stage: "judges", at, usage: event.review.usage }]
      default:
        return []
    }
  })

export const usageIn = (events: ReadonlyArray<RouteEvent>): Usage =>
  spendsIn(events).reduce((sum, { usage }) => addUsage(sum, usage), NO_USAGE)
