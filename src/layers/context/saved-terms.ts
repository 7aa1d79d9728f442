import { readFileSync } from "node:fs"
import type { Terms } from "../../domain/learning/terms.ts"
import { writeWhole } from "../files.ts"

// The file is 32-bit numbers, then text: where the terms begin, where each entry's end, the terms, and the keys.
// It is read without a copy and written with one, since it is the largest thing that a cycle holds.

export const loadTerms = (path: string): Map<string, Terms> => {
  const file = readFileSync(path)
  const numbers = new Int32Array(file.buffer, file.byteOffset, file.length >> 2)
  const count = (numbers[0] ?? 0) - 1
  const keys = file.toString("utf8", 4 * (numbers[count] ?? 0)).split("\0")
  if (keys.pop() !== "" || keys.length !== count) throw new Error(`${path} is damaged`)
  const table = new Map<string, Terms>()
  keys.forEach((key, place) => table.set(key, numbers.subarray(numbers[place], numbers[place + 1])))
  return table
}

/** Drops every key but those `wanted` from the table, and saves the rest. */
export const saveTerms = (path: string, table: Map<string, Terms>, wanted: ReadonlySet<string>): void => {
  table.forEach((_, key) => wanted.has(key) || table.delete(key))
  const all = [...table.values()]
  let end = all.length + 1
  const bounds = [end, ...all.map(({ length }) => (end += length))]
  const keys = [...table.keys(), ""].join("\0")
  const file = Buffer.allocUnsafeSlow(4 * end + Buffer.byteLength(keys))
  const numbers = new Int32Array(file.buffer, 0, end)
  numbers.set(bounds)
  all.forEach((terms, place) => numbers.set(terms, bounds[place]))
  file.write(keys, 4 * end)
  writeWhole(path, file)
}
