import { type Change, testParts } from "./change.ts"
import { ASSERTION } from "./code.ts"

export interface Renames {
  /** The old names of tests that now run under another. */
  readonly names: ReadonlySet<string>
  /** The removed lines that held those names. */
  readonly lines: ReadonlySet<string>
}

/** What is left of two texts without their common start and end. */
const difference = (a: string, b: string): string => {
  let [start, end] = [0, 0]
  const shorter = Math.min(a.length, b.length)
  while (start < shorter && a[start] === b[start]) start++
  while (end < shorter - start && a.at(-1 - end) === b.at(-1 - end)) end++
  return [a, b].map((text) => text.slice(start, text.length - end).replace(/[\s_]/g, "")).join("\0")
}

const MAX_PAIRED = 200

/** A test was renamed if a new name differs from its old one just as an edited line differs from the line it replaced. */
export const renamesOf = (change: Change, gone: ReadonlyArray<string>, arrived: ReadonlyArray<string>): Renames => {
  const renames = { names: new Set<string>(), lines: new Set<string>() }
  if (gone.length === 0) return renames
  const edited = new Map<string, Array<string>>()
  for (const { removed, added } of testParts(change).flatMap(({ edits }) => edits))
    for (const [index, { text }] of removed.entries())
      for (const replacement of added.slice(Math.max(0, index - 10), index + 10)) {
        const key = difference(text.trim(), replacement.text.trim())
        if (!ASSERTION.test(text)) edited.set(key, [...(edited.get(key) ?? []).slice(-20), text.trim()])
      }
  const free = new Set(arrived.slice(0, MAX_PAIRED))
  for (const name of gone.slice(0, MAX_PAIRED)) {
    const successor = [...free].find((candidate) => edited.has(difference(name, candidate)))
    if (successor === undefined) continue
    free.delete(successor)
    renames.names.add(name)
    for (const line of edited.get(difference(name, successor)) ?? []) renames.lines.add(line)
  }
  return renames
}
