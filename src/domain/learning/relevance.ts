import type { Issue } from "../issue.ts"
import { COUNT_BITS, MAX_COUNT, type Terms, termsOfText } from "./terms.ts"

const SATURATION = 1.2
const LENGTH_PENALTY = 0.6
const BODY_WEIGHT = 0.4
const MAX_CHARS = 8000
// More than the terms of the longest query, so that a slot is always empty.
const SLOTS = 1 << 16

const COMMON = termsOfText(
  "a an and are as at be been but by can could do does fix for from has have if in into is it its not of on or should " +
    "so that the their then there these this to was we were when which will with would you feat chore signed off",
  "code",
)

/** What is searched for. Terms have places from 1, so that 0 can mean none. */
export interface Query {
  readonly terms: Uint32Array
  readonly weights: Float64Array
  /** A hash table of the terms' places: a `Map` would be most of the cost of a search. */
  readonly slots: Uint16Array
}

/** The slot that holds the term, or the empty one where it would be. */
const slotOf = ({ terms, slots }: Query, term: number): number => {
  let slot = term & (SLOTS - 1)
  while (slots[slot] !== 0 && terms[slots[slot] ?? 0] !== term) slot = (slot + 1) & (SLOTS - 1)
  return slot
}

export const queryOf = ({ title, body }: Pick<Issue, "title" | "body">): Query => {
  const weights = new Map<number, number>()
  for (const entry of termsOfText(body.slice(0, MAX_CHARS), "prose"))
    weights.set(entry >>> COUNT_BITS, BODY_WEIGHT * Math.min(2, Math.sqrt(entry & MAX_COUNT)))
  for (const entry of termsOfText(title.slice(0, MAX_CHARS), "prose"))
    weights.set(entry >>> COUNT_BITS, 1 + (weights.get(entry >>> COUNT_BITS) ?? 0) / 2)
  for (const entry of COMMON) weights.delete(entry >>> COUNT_BITS)
  const query = {
    terms: Uint32Array.from([0, ...weights.keys()]),
    weights: Float64Array.from([0, ...weights.values()]),
    slots: new Uint16Array(SLOTS),
  }
  for (let place = 1; place <= weights.size; place++) query.slots[slotOf(query, query.terms[place] ?? 0)] = place
  return query
}

/** Notes the query's terms in a text, as places with their counts, from `found[from]` on. Gives the new end. */
const findIn = (query: Query, text: Terms, found: Uint32Array, from: number): number => {
  let end = from
  for (let index = 0; index < text.length; index++) {
    const entry = text[index] ?? 0
    const place = query.slots[slotOf(query, entry >>> COUNT_BITS)] ?? 0
    if (place !== 0) found[end++] = (place << COUNT_BITS) | (entry & MAX_COUNT)
  }
  return end
}

/** Each text's BM25 score for the query. It scans them all, so there is no inverted index to keep up to date. */
export const relevance = (query: Query, texts: ReadonlyArray<Terms>): Float64Array => {
  const meanLength = texts.reduce((total, { length }) => total + length, 0) / texts.length
  const found = new Uint32Array(texts.reduce((most, { length }) => most + Math.min(length, query.terms.length), 0))
  let end = 0
  const ends = texts.map((text) => (end = findIn(query, text, found, end)))
  const textsWith = new Uint32Array(query.terms.length)
  for (let at = 0; at < end; at++) {
    const place = (found[at] ?? 0) >>> COUNT_BITS
    textsWith[place] = (textsWith[place] ?? 0) + 1
  }
  const worth = query.weights.map((weight, place) => {
    const count = textsWith[place] ?? 0
    return weight * (SATURATION + 1) * Math.log(1 + (texts.length - count + 0.5) / (count + 0.5))
  })
  const scores = new Float64Array(texts.length)
  let at = 0
  texts.forEach(({ length }, text) => {
    const damping = SATURATION * (1 - LENGTH_PENALTY + (LENGTH_PENALTY * length) / meanLength)
    let score = 0
    for (const last = ends[text] ?? 0; at < last; at++) {
      const match = found[at] ?? 0
      score += ((worth[match >>> COUNT_BITS] ?? 0) * (match & MAX_COUNT)) / ((match & MAX_COUNT) + damping)
    }
    scores[text] = score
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
