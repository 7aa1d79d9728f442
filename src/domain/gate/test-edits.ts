import { type Change, type Part, partsOf } from "./change.ts"
import { ASSERTION, TEST_DECLARATION, withoutComments } from "./code.ts"
import { addedLines, type Edit, type Line } from "./patch.ts"
import { isFixture } from "./paths.ts"

/** An edit that takes something away from the tests that the base had. */
export interface Weakening {
  readonly path: string
  readonly edit: Edit
  /** `dropped`: fewer assertions. `disarmed`: added lines that stop old ones from counting. */
  readonly how: "dropped" | "disarmed" | "rewritten"
}

/** Past this many removed lines, one that is not found again whole counts as lost. It keeps the search linear. */
const MAX_SEARCHES = 500

const IMPORT = /^\s*(?:import\b|from \S+ import\b|(?:pub )?use \w|\} from |(?:const|let|var) .* = require\()/
const DISARMING =
  /^\s*(?:(?:if\b.*)?\breturn(?: Ok\(\(\)\))?[;\s}]*$|try\b|if\W+(?:false|False|0)\b|with .*suppress|defer .*recover|#\[should_panic|@.*(?:xfail|expectedFailure))/
const FOCUS = /\b(?:it|test|describe|suite|context)\.only\b|^\s*f(?:it|describe)\(|\bonly: true/
const DOC_EXAMPLE = /^\s*(?:\/\/[/!].*\bassert|>>> )/

/** Code without its layout, so that formatting a test does not count as rewriting it. */
const squeezed = (code: string): string => code.replace(/[\s;,]+/g, "").replace(/['`]/g, '"')

const codeOf = (path: string, text: string): ReadonlyArray<string> =>
  (isFixture(path) ? text : withoutComments(path, text)).split("\n")

/** Of an import, only the module matters: its list of names may grow, and the test may move. */
const essence = (line: string): string =>
  IMPORT.test(line)
    ? (/["'](?:\.{1,2}\/)*([^"']+)["']/.exec(line)?.[1] ?? /(?:from|import|use) ([\w.]+)/.exec(line)?.[1] ?? "")
    : squeezed(line)

const occurrences = (text: string, part: string): number => text.split(part).length - 1

/** Tells whether a removed line is found less often in the tests than before, wherever it moved or however it wraps. */
const lossFinder = (parts: ReadonlyArray<Part>): ((line: string) => boolean) => {
  const old = parts.flatMap(({ path, oldText }) => codeOf(path, oldText)).map(squeezed)
  const now = parts.flatMap(({ path, newText }) => codeOf(path, newText)).map(squeezed)
  const balance = new Map<string, number>()
  for (const line of old) balance.set(line, (balance.get(line) ?? 0) - 1)
  for (const line of now) balance.set(line, (balance.get(line) ?? 0) + 1)
  const [oldText, newText] = [old.join(""), now.join("")]
  let searches = 0
  return (line) => {
    const sought = essence(line)
    if (!/[\p{L}\d]/u.test(sought) || (balance.get(squeezed(line)) ?? 0) >= 0) return false
    if (searches++ >= MAX_SEARCHES) return true
    return occurrences(newText, sought) < (IMPORT.test(line) ? 1 : occurrences(oldText, sought))
  }
}

const assertionsIn = (lines: ReadonlyArray<string>): number => lines.filter((line) => ASSERTION.test(line)).length

const weakeningsOf = (part: Part, isLost: (line: string) => boolean, renames: Renames): ReadonlyArray<Weakening> => {
  const { path, edits, oldText, newText } = part
  if (part.before === null) return []
  if (edits.length === 0) return [{ path, edit: { removed: [], added: [] }, how: "rewritten" }]
  const [oldLines, newLines] = [codeOf(path, oldText), codeOf(path, newText)]
  const found = edits.flatMap((edit): ReadonlyArray<Weakening> => {
    const added = edit.added.map(({ number }) => newLines[number - 1] ?? "")
    const removed = edit.removed.map(({ number, text }) => oldLines[number - 1] || (oldText === "" ? text : ""))
    const beforeAnyNewTest = added.slice(0, (added.findIndex((line) => DEFINITION.test(line)) + 1 || Infinity) - 1)
    const kept = new Set(removed.map(squeezed))
    if (
      beforeAnyNewTest.some((line) => DISARMING.test(line) && !kept.has(squeezed(line))) &&
      assertionsIn(added) <= assertionsIn(removed)
    )
      return [{ path, edit, how: "disarmed" }]
    const lost = removed.filter((line) => !renames.lines.has(line.trim()) && isLost(line))
    if (lost.length === 0) return []
    const dropped = assertionsIn(lost) > 0 && assertionsIn(added) < assertionsIn(removed)
    return [{ path, edit, how: dropped ? "dropped" : "rewritten" }]
  })
  // A block comment put around old assertions removes no line.
  const [first] = edits
  const commentedOut =
    assertionsIn(newLines) - assertionsIn(newText.split("\n")) <
    assertionsIn(oldLines) - assertionsIn(oldText.split("\n"))
  const hidden = found.length === 0 && commentedOut && oldLines.some((line) => ASSERTION.test(line) && isLost(line))
  return hidden && first ? [{ path, edit: first, how: "dropped" }] : found
}

const DEFINITION = new RegExp(`${TEST_DECLARATION.source}|\\b(?:function|def|func|fn|class)\\b|=> \\{`)

/** Examples in comments run as tests, but live in the source, where no run can hold them still. */
const editedExamples = ({ path, edits, oldText, newText }: Part): ReadonlyArray<Weakening> => {
  if (!/\.(?:rs|py)$/.test(path)) return []
  const [oldLines, kept] = [oldText.split("\n"), new Set(newText.split("\n").map(squeezed))]
  const inExample = ({ text, number }: Line): boolean =>
    DOC_EXAMPLE.test(text) || /^\s*>>> /.test(oldLines[number - 2] ?? "")
  return edits
    .filter(({ removed }) => removed.some((line) => inExample(line) && !kept.has(squeezed(line.text))))
    .map((edit) => ({ path, edit, how: "dropped" }))
}

export const weakenings = (change: Change, renames: Renames): ReadonlyArray<Weakening> => {
  const tests = partsOf(change, "test")
  const isLost = lossFinder(tests)
  return [
    ...tests.flatMap((part) => weakeningsOf(part, isLost, renames)),
    ...[...partsOf(change, "source"), ...partsOf(change, "docs")].flatMap(editedExamples),
  ]
}

export const addsFocus = (change: Change): boolean =>
  partsOf(change, "test").some(({ edits }) => addedLines(edits).some(({ text }) => FOCUS.test(text)))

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
  for (const { removed, added } of partsOf(change, "test").flatMap(({ edits }) => edits))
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
