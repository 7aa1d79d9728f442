import type { Config } from "./config/schema.ts"
import type { Route } from "./route/route.ts"
import { usageIn } from "./route/spend.ts"
import { dayOf, type RouteSummary } from "./route/summary.ts"

export interface Amount {
  readonly usd: number
  readonly ms: number
}

const minutes = (ms: number): string =>
  ms < 60_000 ? `${Number((ms / 1000).toFixed(1))} s` : `${Math.round(ms / 60_000)} min`

/** Says how a budget is used up, or null while some is left. A cap of $0 allows only what reports no cost. */
export const overspent = (name: string, spent: Amount, cap: Amount): string | null => {
  if (spent.usd > 0 && spent.usd >= cap.usd)
    return `${name} is used up: $${spent.usd.toFixed(2)} of $${cap.usd.toFixed(2)}`
  return spent.ms >= cap.ms ? `${name} is used up: ${minutes(spent.ms)} of ${minutes(cap.ms)}` : null
}

export const issueOverspent = (
  { events, budgetFrom }: Route,
  { issue_usd, issue_time }: Config["budget"],
): string | null => {
  const { usd, ms } = usageIn(events.slice(budgetFrom))
  return overspent("the issue's budget", { usd: usd ?? 0, ms }, { usd: issue_usd, ms: issue_time })
}

type Spending = ReadonlyArray<Pick<RouteSummary, "spent">>

const spentOn = (index: Spending, now: string): Amount => {
  const day = dayOf(now)
  const total = { usd: 0, ms: 0 }
  for (const { spent } of index) {
    total.usd += spent[day]?.usd ?? 0
    total.ms += spent[day]?.ms ?? 0
  }
  return total
}

export const dayOverspent = (index: Spending, now: string, { day_usd, day_time }: Config["budget"]): string | null =>
  overspent("today's budget (UTC)", spentOn(index, now), { usd: day_usd, ms: day_time })

export const leftOfDay = (index: Spending, now: string, { day_usd, day_time }: Config["budget"]): Amount => {
  const { usd, ms } = spentOn(index, now)
  return { usd: Math.max(0, day_usd - usd), ms: Math.max(0, day_time - ms) }
}
