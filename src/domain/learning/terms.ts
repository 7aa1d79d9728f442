/**
 * A text's distinct terms. Each entry is a term's hash in the high bits and its count in the low six.
 * Terms are hashed straight from the bytes: a search library that makes a string of each word takes seconds on a
 * repository that this reads in a fraction of one.
 */
export type Terms = Int32Array

export const COUNT_BITS = 6
export const MAX_COUNT = (1 << COUNT_BITS) - 1

const GAP = 0
const JOINER = 1
const DIGIT = 2
const LOWER = 3
const UPPER = 4
const IDEOGRAPH = 5

const KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const char = String.fromCharCode(byte)
  if (byte >= 0xe3 && byte <= 0xed) return IDEOGRAPH
  if (byte >= 0x80 || /[a-z]/.test(char)) return LOWER
  return /[A-Z]/.test(char) ? UPPER : /\d/.test(char) ? DIGIT : /[_.-]/.test(char) ? JOINER : GAP
})

const SLOTS = 1 << 16
const MAX_TERMS = SLOTS / 2
// Longer words are hashes and encoded data.
const LONGEST_WORD = 40
const [D, E, G, I, N, S] = [100, 101, 103, 105, 110, 115]

// Scratch space, which is empty again whenever `termsOf` returns.
const table = new Int32Array(SLOTS)
const filled = new Uint16Array(MAX_TERMS)

/** Counts one more of a term, and gives the new number of distinct terms. */
const count = (hash: number, distinct: number): number => {
  const term = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) >>> COUNT_BITS
  for (let slot = term % SLOTS; ; slot = (slot + 1) % SLOTS) {
    const entry = table[slot] ?? 0
    if (entry === 0) {
      if (distinct === MAX_TERMS) return distinct
      table[slot] = (term << COUNT_BITS) | 1
      filled[distinct] = slot
      return distinct + 1
    }
    if (entry >>> COUNT_BITS === term) {
      if ((entry & MAX_COUNT) < MAX_COUNT) table[slot] = entry + 1
      return distinct
    }
  }
}

const kindAt = (bytes: Uint8Array, at: number): number => (at < bytes.length ? (KINDS[bytes[at] ?? 0] ?? GAP) : GAP)

const lowerAt = (bytes: Uint8Array, at: number): number => (bytes[at] ?? 0) | 0x20

/** Splits `parseHTTPHeader2` into parse, HTTP, Header and 2. Each Chinese, Japanese or Korean character is a word. */
const wordEnd = (bytes: Uint8Array, start: number, kind: number): number => {
  if (kind === IDEOGRAPH) return start + 3
  const rest = kind === UPPER && kindAt(bytes, start + 1) === LOWER ? LOWER : kind
  let end = start + 1
  while (kindAt(bytes, end) === rest) end++
  return rest === UPPER && kindAt(bytes, end) === LOWER && bytes[end] !== S ? end - 1 : end
}

/** Parse, parses, parsed and parsing are one term, and so are entry and entries. */
const stemHash = (bytes: Uint8Array, start: number, wordEnd: number): number => {
  let end = wordEnd
  if (end - start > 3 && lowerAt(bytes, end - 1) === S && lowerAt(bytes, end - 2) !== S) end--
  const last = lowerAt(bytes, end - 1)
  if (last === G && end - start > 5 && lowerAt(bytes, end - 2) === N && lowerAt(bytes, end - 3) === I) end -= 3
  else if (last === D && end - start > 4 && lowerAt(bytes, end - 2) === E) end -= 2
  else if (last === E && end - start > 3) end--
  if (end - start > 3 && lowerAt(bytes, end - 1) === lowerAt(bytes, end - 2)) end--
  let hash = 0x811c9dc5 | 0
  for (let at = start; at < end; at++) {
    const letter = lowerAt(bytes, at)
    hash = Math.imul(hash ^ (letter === 121 ? I : letter), 0x01000193)
  }
  return hash
}

/** Words, and the pairs of words within a name. In `prose` any two neighbours pair, so "retry limit" finds RETRY_LIMIT. */
export const termsOf = (bytes: Uint8Array, style: "code" | "prose"): Terms => {
  const gapsPart = style === "code"
  let distinct = 0
  let previous = 0
  for (let at = 0; at < bytes.length;) {
    const kind = kindAt(bytes, at)
    if (kind <= JOINER) {
      if (kind === GAP && gapsPart) previous = 0
      at++
      continue
    }
    const end = wordEnd(bytes, at, kind)
    if (end - at <= LONGEST_WORD) {
      const hash = stemHash(bytes, at, end)
      if (end - at > 1) distinct = count(hash, distinct)
      if (previous !== 0) distinct = count(Math.imul(previous, 31) ^ hash, distinct)
      previous = hash
    }
    at = end
  }
  const terms = new Int32Array(distinct)
  for (let index = 0; index < distinct; index++) {
    const slot = filled[index] ?? 0
    terms[index] = table[slot] ?? 0
    table[slot] = 0
  }
  return terms
}

const encoder = new TextEncoder()

export const termsOfText = (text: string, style: "code" | "prose"): Terms => termsOf(encoder.encode(text), style)
