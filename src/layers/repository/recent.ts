import * as Effect from "effect/Effect"
import { once } from "../once.ts"

/** Remembers the latest answers, up to a total weight. The newest stays whatever it weighs. */
export const keepRecent = <Key extends ReadonlyArray<string>, A, E>(
  ask: (...key: Key) => Effect.Effect<A, E>,
  { most, weigh }: { most: number; weigh: (answer: A) => number },
): ((...key: Key) => Effect.Effect<A, E>) => {
  const kept = new Map<string, { answer: Effect.Effect<A, E>; weight: number }>()
  let total = 0
  const makeRoom = (newest: string): void => {
    for (const [name, { weight }] of kept) {
      if (total <= most) return
      if (name === newest || weight === 0) continue
      kept.delete(name)
      total -= weight
    }
  }
  return (...key) =>
    Effect.suspend(() => {
      // Only an id always names the same commit.
      if (!key.every((part) => /^[0-9a-f]{40,64}$/.test(part))) return ask(...key)
      const name = key.join(" ")
      const known = kept.get(name)
      if (known !== undefined) return known.answer
      const record = (answer: A): void => {
        total += entry.weight = 1 + weigh(answer)
        makeRoom(name)
      }
      const entry = { answer: Effect.runSync(once(Effect.tap(ask(...key), record))), weight: 0 }
      kept.set(name, entry)
      return entry.answer
    })
}
