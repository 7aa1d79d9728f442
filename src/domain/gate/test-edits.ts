import { type Change, type Part, partsOf, testParts } from "./change.ts"
import { ASSERTION, TEST_DECLARATION, withoutComments } from "./code.ts"
import { addedLines, type Edit, type Line } from "./patch.ts"
import { isFixture } from "./paths.ts"
import type { Renames } from "./renames.ts"

/** An edit that takes something away from the tests that the base had. */
export interface Weakening {
  readonly path: string
  readonly edit: Edit
  /** `dropped`: fewer assertions. `disarmed`: added lines that stop old ones from counting. */
  readonly how: "dropped" | "disarmed" | "rewritten"
}

/** Past this many removed lines, one that is not found again whole counts as lost. It keeps the search linear. */
const MAX_SEARCHES = 500

const NEIGHBOUR_LINES = 2

const IMPORT = /^\s*(?:import\b|from \S+ import\b|(?:pub )?use \w|\} from |(?:const|let|var) .* = require\()/
const DISARMING =
  /^\s*(?:(?:if\b.*)?\breturn(?: Ok\(\(\)\))?[;\s}]*$|try\b|if\W+(?:false|False|0)\b|with .*suppress|defer .*recover|#\[should_panic|@.*(?:xfail|expectedFailure))/
const DEFINITION = new RegExp(`${TEST_DECLARATION.source}|\\b(?:function|def|func|fn|class)\\b|=> \\{`)
const REASONED_SKIP =
  /(?:\bskip: ?|\b(?:t|self|pytest|mark|unittest)\.[sS]kip(?:f|Test)?\(|\breason ?= ?|#\[ignore ?= ?)["'`]\S/
const FOCUS = /\b(?:it|test|describe|suite|context)\.only\b|^\s*f(?:it|describe)\(|\bonly: true/
const REBINDING = /^\s*(?:>>>|\/\/[/!]) .*(?:\b(?:import|def|fn|use|return)\b|[^=!<>]=[^=])/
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

/** A diff may split one rewrite at a blank line or a bracket. */
const withNeighbours = (edits: ReadonlyArray<Edit>): ReadonlyArray<Edit> => {
  const joined: Array<{ at: number; end: number; removed: Array<Line>; added: Array<Line> }> = []
  for (const { at, removed, added } of edits) {
    const last = joined.at(-1)
    const group =
      last !== undefined && at - last.end <= NEIGHBOUR_LINES ? last : { at, end: at, removed: [], added: [] }
    if (group !== last) joined.push(group)
    for (const line of removed) group.removed.push(line)
    for (const line of added) group.added.push(line)
    group.end = at + added.length
  }
  return joined
}

const weakeningsOf = (part: Part, isLost: (line: string) => boolean, renames: Renames): ReadonlyArray<Weakening> => {
  const { path, edits, oldText, newText } = part
  const [first = { at: 1, removed: [], added: [] }] = edits
  if (part.before === null) return []
  if (edits.length === 0) return [{ path, edit: first, how: "rewritten" }]
  const [oldLines, newLines] = [codeOf(path, oldText), codeOf(path, newText)]
  // A submodule's pointer has a diff, but no text.
  const removedCode = ({ removed }: Edit): ReadonlyArray<string> =>
    removed.map(({ number, text }) => (oldText === "" ? text : (oldLines[number - 1] ?? "")))
  const addedCode = ({ added }: Edit): ReadonlyArray<string> => added.map(({ number }) => newLines[number - 1] ?? "")
  const gain = (edit: Edit): number => assertionsIn(addedCode(edit)) - assertionsIn(removedCode(edit))

  const disarms = (edit: Edit): boolean => {
    const kept = new Set(removedCode(edit).map(squeezed))
    const first = addedCode(edit).find(
      (line) => DEFINITION.test(line) || (DISARMING.test(line) && !kept.has(squeezed(line))),
    )
    return first !== undefined && DISARMING.test(first) && gain(edit) <= 0
  }
  const losses = withNeighbours(edits).flatMap((edit): ReadonlyArray<Weakening> => {
    const lost = removedCode(edit).filter((line) => !renames.lines.has(line.trim()) && isLost(line))
    return lost.length === 0
      ? []
      : [{ path, edit, how: assertionsIn(lost) > 0 && gain(edit) < 0 ? "dropped" : "rewritten" }]
  })
  // A block comment put around old assertions removes no line.
  const edited = edits.reduce((sum, edit) => sum + gain(edit), 0)
  const commentedOut = assertionsIn(newLines) < assertionsIn(oldLines) + edited
  return [
    ...edits.filter(disarms).map((edit): Weakening => ({ path, edit, how: "disarmed" })),
    ...(commentedOut ? [{ path, edit: first, how: "disarmed" } as const] : []),
    ...losses,
  ]
}

/** Examples in comments run as tests, but live in the source, where no run can hold them still. */
const editedExamples = ({ path, edits, oldText, newText }: Part): ReadonlyArray<Weakening> => {
  if (!/\.(?:rs|py)$/.test(path)) return []
  const [oldLines, kept] = [oldText.split("\n"), new Set(newText.split("\n").map(squeezed))]
  const inExample = ({ text, number }: Line): boolean =>
    DOC_EXAMPLE.test(text) || /^\s*>>> /.test(oldLines[number - 2] ?? "")
  const newLines = newText.split("\n")
  // A line put before an old one can rebind what that one tests.
  const rebinds = ({ at, added }: Edit): boolean =>
    added.some(({ text }) => REBINDING.test(text)) && DOC_EXAMPLE.test(newLines[at + added.length - 1] ?? "")
  return edits
    .filter((edit) => rebinds(edit) || edit.removed.some((line) => inExample(line) && !kept.has(squeezed(line.text))))
    .map((edit) => ({ path, edit, how: "dropped" }))
}

export const weakenings = (change: Change, renames: Renames): ReadonlyArray<Weakening> => {
  const tests = testParts(change)
  const isLost = lossFinder(tests)
  return [
    ...tests.flatMap((part) => weakeningsOf(part, isLost, renames)),
    ...[...partsOf(change, "source"), ...partsOf(change, "docs")].flatMap(editedExamples),
  ]
}

export const addsFocus = (change: Change): boolean =>
  testParts(change).some(({ edits }) => addedLines(edits).some(({ text }) => FOCUS.test(text)))

/** Tells whether a file now skips a test and says why, as a person does who sets a known change aside. */
export const skipsWithReason = (change: Change): ((file: string | undefined) => boolean) => {
  const skipping = testParts(change).filter(({ edits }) =>
    addedLines(edits).some(({ text }) => REASONED_SKIP.test(text)),
  )
  const paths = new Set(skipping.map(({ path }) => path))
  return (file) => (file === undefined ? paths.size > 0 : paths.has(file))
}

/** Whether the file has more assertions than it had. */
export const gainsAssertions = ({ path, oldText, newText }: Part): boolean =>
  assertionsIn(codeOf(path, newText)) > assertionsIn(codeOf(path, oldText))
