import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64"
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus"
import * as Hash from "effect/Hash"
import type { Lesson } from "../route/events.ts"
import type { FirstScores } from "./scores.ts"
import { mean } from "./statistics.ts"

/** The costliest agent must be this much likelier to succeed than a free one. */
export const COST_WEIGHT = 0.15

const EXPECTED_QUALITY = 0.6
const LESSON_VARIANCE = 0.2
// Drawing from less than the whole doubt explores less, which pays over hundreds of issues and not millions.
const DARING = 0.35
const FITTING_PASSES = 8

type Task = Pick<Lesson, "domain" | "difficulty">
type Pairing = Task & Pick<Lesson, "agent">

/** Quality is a sum of effects, so a lesson in one domain or difficulty also tells a little about the others. */
const EFFECTS: ReadonlyArray<{ readonly spread: number; readonly key: (pairing: Pairing) => string }> = [
  { spread: 0.3, key: ({ difficulty }) => difficulty },
  { spread: 0.1, key: ({ domain }) => domain },
  { spread: 0.2, key: ({ agent }) => agent },
  { spread: 0.09, key: ({ agent, domain }) => `${agent}\n${domain}` },
  { spread: 0.03, key: ({ agent, difficulty }) => `${agent}\n${difficulty}` },
]

interface Effect {
  value: number
  /** The lessons behind it, and as many more as the belief that it is zero is worth. */
  weight: number
  readonly lessons: Array<number>
}

export interface Belief {
  readonly quality: number
  readonly doubt: number
}

/** A ridge regression of quality on the effects, fitted one effect at a time. */
const beliefsFrom = (lessons: ReadonlyArray<Lesson>, firstScores: FirstScores): ((pairing: Pairing) => Belief) => {
  const expected = (agent: string): number => (firstScores.get(agent) ?? 100 * EXPECTED_QUALITY) / 100
  const fitted = EFFECTS.map(({ spread, key }) => {
    const effects = new Map<string, Effect>()
    const effectOf = (pairing: Pairing): Effect => {
      const effect = effects.get(key(pairing)) ?? { value: 0, weight: LESSON_VARIANCE / spread ** 2, lessons: [] }
      effects.set(key(pairing), effect)
      return effect
    }
    lessons.forEach((lesson, place) => effectOf(lesson).lessons.push(place))
    return { effects, effectOf }
  })
  const unexplained = Float64Array.from(lessons, ({ agent, score }) => score / 100 - expected(agent))
  for (let pass = 0; pass < FITTING_PASSES; pass++) {
    for (const effect of fitted.flatMap(({ effects }) => [...effects.values()])) {
      const left = effect.lessons.reduce((total, place) => total + (unexplained[place] ?? 0), 0)
      const step = (left - effect.weight * effect.value) / (effect.weight + effect.lessons.length)
      effect.value += step
      for (const place of effect.lessons) unexplained[place] = (unexplained[place] ?? 0) - step
    }
  }
  return (pairing) => {
    const effects = fitted.map(({ effectOf }) => effectOf(pairing))
    // The first two effects are the same for every agent, so doubt about them cannot change a choice.
    const variance = effects
      .slice(2)
      .reduce((total, effect) => total + LESSON_VARIANCE / (effect.weight + effect.lessons.length), 0)
    return {
      quality: effects.reduce((total, { value }) => total + value, expected(pairing.agent)),
      doubt: Math.sqrt(variance),
    }
  }
}

/** From 0 to 1, by price where every tried agent reports one, else by time. An untried agent counts as average. */
const relativeCosts = (agents: ReadonlyArray<string>, lessons: ReadonlyArray<Lesson>): ReadonlyArray<number> => {
  const own = agents.map((agent) => lessons.filter((lesson) => lesson.agent === agent))
  const priced = own.every((each) => each.length === 0 || each.some(({ usd }) => usd !== null))
  const costs = own.map((each) =>
    each.length === 0 ? null : mean(each.flatMap(({ usd, ms }) => (priced ? (usd ?? []) : ms))),
  )
  const known = costs.filter((cost) => cost !== null)
  const highest = Math.max(...known, Number.MIN_VALUE)
  return costs.map((cost) => (cost ?? mean(known)) / highest)
}

export interface Experience {
  readonly lessons: ReadonlyArray<Lesson>
  readonly firstScores: FirstScores
}

/**
 * Thompson sampling: draws a plausible quality for each agent, takes off its cost, and picks the highest.
 * The same seed and experience give the same agent. With no experience at all, it is the first.
 */
export const route = <Agent extends { readonly name: string }>(
  agents: readonly [Agent, ...Array<Agent>],
  task: Task,
  { lessons, firstScores }: Experience,
  seed: string,
): Agent => {
  if (agents.length === 1 || (lessons.length === 0 && firstScores.size === 0)) return agents[0]
  const random = xoroshiro128plus(Hash.string(seed))
  // The generator's first numbers follow its seed closely.
  random.jump()
  const normal = (): number =>
    Math.sqrt(-2 * Math.log(1 - uniformFloat64(random))) * Math.cos(2 * Math.PI * uniformFloat64(random))
  const beliefOf = beliefsFrom(lessons, firstScores)
  const costs = relativeCosts(
    agents.map(({ name }) => name),
    lessons,
  )
  const worth = agents.map(({ name }, place) => {
    const { quality, doubt } = beliefOf({ ...task, agent: name })
    return quality + DARING * doubt * normal() - COST_WEIGHT * (costs[place] ?? 0)
  })
  return agents[worth.indexOf(Math.max(...worth))] ?? agents[0]
}
