import { PCGRandom } from "effect/Utils"

/** Chance that one seed repeats. */
export const diceOf = (seed) => {
  const random = new PCGRandom(seed)
  return {
    chance: (probability) => random.number() < probability,
    between: (least, most) => least + random.integer(most - least + 1),
    pick: (choices) => choices[random.integer(choices.length)],
  }
}
