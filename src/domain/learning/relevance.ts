import type { Issue } from "../issue.ts"
import { COUNT_BITS, MAX_COUNT, type Terms, termsOfText } from "./terms.ts"

const SATURATION = 1.2
const LENGTH_PENALTY = 0.6
const BODY_WEIGHT = 0.4
const MAX_CHARS = 8000
// Most of the terms that are looked up are not the query's, and should land on an empty slot.
const SLOTS_FOR_A_TERM = 32

const COMMON = termsOfText(
  "a an and are as at be been but by can could do does fix for from has have if in into is it its not of on or should " +
    "so that the their then there these this to was we were when which will with would you feat chore signed off",
  "code",
)

/** What is searched for. Terms have places from 1, so that 0 can mean none. */
export interface Query {
  readonly terms: Int32Array
  readonly weights: Float64Array
  /** A hash table of the terms' places, its size a power of two: a `Map` would be most of the cost of a search. */
  readonly slots: Uint16Array
}

/** The slot that holds the term, or the empty one where it would be. */
const slotOf = (terms: Int32Array, slots: Uint16Array, term: number): number => {
  const mask = slots.length - 1
  let slot = term & mask
  while (slots[slot] !== 0 && terms[slots[slot] ?? 0] !== term) slot = (slot + 1) & mask
  return slot
}

export const queryOf = ({ title, body }: Pick<Issue, "title" | "body">): Query => {
  const weights = new Map<number, number>()
  for (const entry of termsOfText(body.slice(0, MAX_CHARS), "prose"))
    weights.set(entry >>> COUNT_BITS, BODY_WEIGHT * Math.min(2, Math.sqrt(entry & MAX_COUNT)))
  for (const entry of termsOfText(title.slice(0, MAX_CHARS), "prose"))
    weights.set(entry >>> COUNT_BITS, 1 + (weights.get(entry >>> COUNT_BITS) ?? 0) / 2)
  for (const entry of COMMON) weights.delete(entry >>> COUNT_BITS)
  const terms = new Int32Array([0, ...weights.keys()])
  const slots = new Uint16Array(2 ** Math.ceil(Math.log2(SLOTS_FOR_A_TERM * terms.length)))
  for (let place = 1; place < terms.length; place++) slots[slotOf(terms, slots, terms[place] ?? 0)] = place
  return { terms, slots, weights: new Float64Array([0, ...weights.values()]) }
}

// The work on one text is a small function with a plain loop, which is compiled early and cheaply: a cycle is too
// short to pay for compiling a large one.

/** Scratch space: the matches of every text in turn, each a term's place and its count. */
let matches = new Int32Array(1 << 16)

/** Notes a text's matches from `matches[from]` on, and counts it among the texts with each term. Gives the new end. */
const findIn = ({ terms, slots }: Query, text: Terms, textsWith: Int32Array, from: number): number => {
  if (from + terms.length > matches.length) {
    const larger = new Int32Array(2 * matches.length)
    larger.set(matches)
    matches = larger
  }
  let end = from
  for (let index = 0; index < text.length; index++) {
    const entry = text[index] ?? 0
    const place = slots[slotOf(terms, slots, entry >>> COUNT_BITS)] ?? 0
    if (place === 0) continue
    matches[end++] = (place << COUNT_BITS) | (entry & MAX_COUNT)
    textsWith[place] = (textsWith[place] ?? 0) + 1
  }
  return end
}

const scoreOf = (worth: Float64Array, from: number, to: number, relativeLength: number): number => {
  const damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * relativeLength)
  let score = 0
  for (let at = from; at < to; at++) {
    const match = matches[at] ?? 0
    score += ((worth[match >>> COUNT_BITS] ?? 0) * (match & MAX_COUNT)) / ((match & MAX_COUNT) + damping)
  }
  return score
}

/** Each text's BM25 score for the query. It scans them all, so there is no inverted index to keep up to date. */
export const relevance = (query: Query, texts: ReadonlyArray<Terms>): Float64Array => {
  const textsWith = new Int32Array(query.terms.length)
  const bounds = new Int32Array(texts.length + 1)
  let allLengths = 0
  texts.forEach((text, place) => {
    allLengths += text.length
    bounds[place + 1] = findIn(query, text, textsWith, bounds[place] ?? 0)
  })
  const worth = query.weights.map((weight, place) => {
    const count = textsWith[place] ?? 0
    return weight * (SATURATION + 1) * Math.log(1 + (texts.length - count + 0.5) / (count + 0.5))
  })
  const scores = new Float64Array(texts.length)
  texts.forEach(({ length }, place) => {
    const from = bounds[place] ?? 0
    const to = bounds[place + 1] ?? 0
    if (to > from) scores[place] = scoreOf(worth, from, to, (length * texts.length) / allLengths)
  })
  return scores
}

/** The places of the highest scores above zero, the best first. Of two that are equal, the earlier is better. */
export const best = (scores: Float64Array, limit: number): ReadonlyArray<number> => {
  const top: Array<number> = []
  const sorted = scores.toSorted()
  for (let rank = sorted.length - 1; top.length < limit && (sorted[rank] ?? 0) > 0; rank--) {
    const score = sorted[rank] ?? 0
    top.push(scores.indexOf(score, score === sorted[rank + 1] ? (top.at(-1) ?? 0) + 1 : 0))
  }
  return top
}
