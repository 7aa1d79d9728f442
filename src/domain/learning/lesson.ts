import { judgedScore } from "../acceptance.ts"
import type { Diagnosis } from "../envelope.ts"
import { addUsage, NO_USAGE } from "../evidence.ts"
import type { Lesson } from "../route/events.ts"
import { currentRound, type Round, type Route } from "../route/route.ts"
import { spendsIn } from "../route/spend.ts"

/** A failure on any other edge says nothing about the agent. */
export const blamesAgent = ({ failure_edge }: Pick<Diagnosis, "failure_edge">): boolean =>
  failure_edge === "model" || failure_edge === "skill"

/** A failed attempt leaves a hold on the route, and a cancellation blames nobody. */
export const wasRejected = ({ state, hold, diagnosis }: Route): boolean =>
  state === "failed" && hold === null && diagnosis !== null && blamesAgent(diagnosis)

/** Rejecting an issue on which nothing was delivered is no verdict on the agent. */
export const workWasRejected = (route: Route): boolean =>
  wasRejected(route) && (route.published !== null || currentRound(route)?.outcome?.ending === "done")

const markOf = (route: Route, round: Round): Pick<Lesson, "score" | "source"> | null => {
  if (route.state === "closed") return { score: 100, source: "person" }
  if (wasRejected(route)) return workWasRejected(route) ? { score: 0, source: "person" } : null
  const last = route.events.findLast(({ type }) => type === "AttemptFailed" || type === "Dispatched")
  if (last?.type === "AttemptFailed") return blamesAgent(last.diagnosis) ? { score: 0, source: "school" } : null
  return round.accepted ? { score: judgedScore(round), source: "school" } : null
}

/** What the route's latest verdict says of the agent that did the work, if anything. */
export const lessonOf = (route: Route): Lesson | null => {
  const round = currentRound(route)
  const mark = round === undefined ? null : markOf(route, round)
  if (round === undefined || mark === null) return null
  const dispatched = route.events.findLastIndex(({ type }) => type === "Dispatched")
  const failures = route.events.flatMap(({ type }, at) => (type === "AttemptFailed" && at < dispatched ? [at] : []))
  const { ms, usd } = spendsIn(route.events.slice(failures.at(-1) ?? 0))
    .filter(({ stage }) => stage === "agent")
    .reduce((total, { usage }) => addUsage(total, usage), NO_USAGE)
  const { domain, difficulty } = route.classified.classification
  return { attempt: failures.length + 1, agent: round.dispatch.agent, domain, difficulty, ...mark, ms, usd }
}
