import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64"
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus"

export const percent = (rate, digits = 0) => `${(100 * rate).toFixed(digits)}%`

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]

/** Prints a target's result. One that is missed fails the benchmark. */
export const target = (met, text) => {
  console.log(`${met ? "MET   " : "MISSED"} ${text}`)
  if (!met) process.exitCode = 1
}

/** Seeded numbers from 0 to 1. */
export const randomFrom = (seed) => {
  const generator = xoroshiro128plus(seed)
  generator.jump()
  return () => uniformFloat64(generator)
}
