import type { Round, Route } from "./route.ts"

export interface EarlierWork {
  readonly commit: string
  readonly round: Round
}

/**
 * The captured work that the next round builds on, if any. A crew's failed work is kept but not built on, and
 * unfinished work is left behind once the default branch has moved, unless it was repairing finished work.
 */
export const earlierWork = (route: Route, tip: string): EarlierWork | null => {
  if (route.afresh) return null
  const [last] = route.rounds.slice(-1)
  if (last === undefined) return null
  const { outcome, dispatch } = last
  const started = dispatch.start === dispatch.base ? null : { commit: dispatch.start, round: last }
  const commit = last.artifact?.commit ?? null
  const cutOff = outcome?.ending === "interrupted" || outcome?.ending === "outage"
  const crewFailed = dispatch.dispatcher !== "local" && outcome?.ending !== "done" && outcome?.ending !== "interrupted"
  const lineage = route.rounds.slice(
    Math.max(
      0,
      route.rounds.findLastIndex((round) => round.dispatch.start === round.dispatch.base),
    ),
  )
  const finishedBefore = lineage.some(
    (round) => round.outcome?.ending === "done" || round.outcome?.ending === "question",
  )
  if (cutOff && dispatch.base !== tip && !finishedBefore) return null
  if (outcome?.ending === "done") return commit === null ? null : { commit, round: last }
  return commit === null || crewFailed ? started : { commit, round: last }
}
