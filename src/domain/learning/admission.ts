import { isNonEmptyArray } from "effect/Array"
import type { Diagnosis } from "../envelope.ts"
import type { Lesson } from "../route/events.ts"
import type { Policy } from "./policy.ts"
import { type Experience, route } from "./router.ts"
import { ASKED, type Standing, standingOf } from "./scores.ts"

export interface Application extends Pick<Lesson, "domain" | "difficulty"> {
  readonly seed: string
  /** Who made the attempt before, and what its failure calls for. */
  readonly before: { readonly agent: string; readonly next: Diagnosis["next_action"] } | null
}

export interface Choice<Agent> {
  readonly agent: Agent
  readonly standing: Standing
  readonly reason: string
  /** Its score is below what the task asks for. */
  readonly escalated: boolean
}

/** Chooses among the approved agents, and only among them. */
export const choose = <Agent extends { readonly name: string }>(
  approved: readonly [Agent, ...Array<Agent>],
  application: Application,
  experience: Experience,
  policy: Policy,
): Choice<Agent> => {
  const { domain, difficulty, seed, before } = application
  const { lessons, firstScores } = experience
  const standing = ({ name }: Agent): Standing => standingOf(lessons, name, domain, firstScores.get(name))
  const scores = new Map(approved.map((agent) => [agent, standing(agent).score]))
  const score = (agent: Agent): number => scores.get(agent) ?? 0
  const named = (name: string | undefined): Agent | undefined => approved.find((agent) => agent.name === name)
  const pick = (agents: Array<Agent>): Agent =>
    isNonEmptyArray(agents) ? route(agents, application, experience, seed) : approved[0]
  const highest = (agents: ReadonlyArray<Agent>): Agent => {
    const top = Math.max(...agents.map(score))
    return pick(agents.filter((agent) => score(agent) === top))
  }
  const choice = (agent: Agent, why: string): Choice<Agent> => {
    const escalated = score(agent) < ASKED[difficulty]
    const asked = `${escalated ? "escalated: " : ""}${difficulty} asks for ${ASKED[difficulty]}`
    const reason = `${agent.name} ${why} (score ${Math.floor(score(agent))} in ${domain}; ${asked})`
    return { agent, standing: standing(agent), reason, escalated }
  }

  const earlier = named(before?.agent)
  if (earlier !== undefined) {
    if (before?.next !== "change_capability" && before?.next !== "escalate") return choice(earlier, "tries again")
    const untried = (agent: Agent): boolean => standing(agent).lessons === 0 && !firstScores.has(agent.name)
    const stronger = approved.filter((agent) => agent !== earlier && (score(agent) >= score(earlier) || untried(agent)))
    return stronger.length === 0
      ? choice(earlier, "tries again, as no approved agent is stronger")
      : choice(highest(stronger), `takes over from ${earlier.name}`)
  }
  const admitted = approved.filter((agent) => score(agent) >= ASKED[difficulty])
  const usual = admitted.length === 0 ? highest(approved) : pick(admitted)
  const rerouted = named(policy.routes.find((rule) => rule.domain === domain && rule.from === usual.name)?.to)
  if (rerouted !== undefined) return choice(rerouted, `takes the place of ${usual.name}, by a promoted route`)
  if (admitted.length === 0) return choice(usual, "is the best there is")
  return choice(usual, admitted.length === 1 ? "is admitted" : `is the router's choice of ${admitted.length} admitted`)
}
