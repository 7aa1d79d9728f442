import type { Issue } from "../issue.ts"
import { COUNT_BITS, MAX_COUNT, type Terms, termsOfText } from "./terms.ts"

const SATURATION = 1.2
const LENGTH_PENALTY = 0.6
const BODY_WEIGHT = 0.4
const MAX_BODY_CHARS = 8000
const SIEVE = 1 << 16

const COMMON = termsOfText(
  "a an and are as at be been but by can could do does fix for from has have if in into is it its not of on or should " +
    "so that the their then there these this to was we were when which will with would you feat chore signed off",
  "code",
)

/** What is searched for. */
export interface Query {
  readonly weights: ReadonlyArray<number>
  /** Each term's place in `weights`. */
  readonly places: ReadonlyMap<number, number>
  /** Rules out nearly every other term without a look in `places`. */
  readonly sieve: Uint8Array
}

export const queryOf = ({ title, body }: Pick<Issue, "title" | "body">): Query => {
  const weights = new Map<number, number>()
  for (const entry of termsOfText(body.slice(0, MAX_BODY_CHARS), "prose"))
    weights.set(entry >>> COUNT_BITS, BODY_WEIGHT * Math.min(2, Math.sqrt(entry & MAX_COUNT)))
  for (const entry of termsOfText(title, "prose"))
    weights.set(entry >>> COUNT_BITS, 1 + (weights.get(entry >>> COUNT_BITS) ?? 0) / 2)
  for (const entry of COMMON) weights.delete(entry >>> COUNT_BITS)
  const sieve = new Uint8Array(SIEVE)
  for (const term of weights.keys()) sieve[term % SIEVE] = 1
  return {
    weights: [...weights.values()],
    places: new Map([...weights.keys()].map((term, place) => [term, place])),
    sieve,
  }
}

/** Each text's BM25 score for the query. It scans them all, so there is no inverted index to keep up to date. */
export const relevance = ({ weights, places, sieve }: Query, texts: ReadonlyArray<Terms>): Float64Array => {
  const matches = weights.map((): Array<number> => [])
  let allTerms = 0
  texts.forEach((terms, text) => {
    allTerms += terms.length
    for (let index = 0; index < terms.length; index++) {
      const entry = terms[index] ?? 0
      const term = entry >>> COUNT_BITS
      if (sieve[term % SIEVE] === 1) matches[places.get(term) ?? -1]?.push(text * (MAX_COUNT + 1) + (entry & MAX_COUNT))
    }
  })
  const scores = new Float64Array(texts.length)
  matches.forEach((found, place) => {
    const weight = (weights[place] ?? 0) * Math.log(1 + (texts.length - found.length + 0.5) / (found.length + 0.5))
    for (const match of found) {
      const [text, count] = [match >>> COUNT_BITS, match & MAX_COUNT]
      const length = ((texts[text]?.length ?? 0) * texts.length) / allTerms
      const damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * length)
      scores[text] = (scores[text] ?? 0) + (weight * count * (SATURATION + 1)) / (count + damping)
    }
  })
  return scores
}

/** The places of the highest scores above zero, the best first. */
export const best = (scores: Float64Array, limit: number): ReadonlyArray<number> => {
  const top: Array<number> = []
  let floor = 0
  scores.forEach((score, place) => {
    if (score <= floor) return
    top.splice(top.findLastIndex((other) => (scores[other] ?? 0) >= score) + 1, 0, place)
    if (top.length > limit) top.pop()
    if (top.length === limit) floor = scores[top[limit - 1] ?? 0] ?? 0
  })
  return top
}
