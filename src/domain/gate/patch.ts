export interface Line {
  readonly text: string
  /** In the old file for a removed line, in the new file for an added one. */
  readonly number: number
}

/** Neighbouring lines that were removed, and those that took their place. */
export interface Edit {
  /** Where it starts in the new file. */
  readonly at: number
  readonly removed: ReadonlyArray<Line>
  readonly added: ReadonlyArray<Line>
}

/** The edits of one file's unified diff. */
export const editsOf = (patch: string): ReadonlyArray<Edit> => {
  const edits: Array<Edit> = []
  let open: { at: number; removed: Array<Line>; added: Array<Line> } | null = null
  let at: { old: number; new: number } | null = null
  for (const row of patch.split("\n")) {
    const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(row)
    if (hunk !== null || row.startsWith("diff ")) {
      at = hunk && { old: Number(hunk[1]), new: Number(hunk[2]) }
      open = null
    } else if (at === null || row.startsWith("\\")) continue
    else if (row.startsWith("-") || row.startsWith("+")) {
      if (open === null) edits.push((open = { at: Math.max(at.new, 1), removed: [], added: [] }))
      const text = row.slice(1).replace(/\r$/, "")
      if (row.startsWith("-")) open.removed.push({ text, number: at.old++ })
      else open.added.push({ text, number: at.new++ })
    } else {
      open = null
      at.old++
      at.new++
    }
  }
  return edits
}

export const addedLines = (edits: ReadonlyArray<Edit>): ReadonlyArray<Line> => edits.flatMap(({ added }) => added)

export const removedLines = (edits: ReadonlyArray<Edit>): ReadonlyArray<Line> => edits.flatMap(({ removed }) => removed)

/** What these files lose, without its indentation. An added line that is among them only moved. */
export const removedTexts = (files: ReadonlyArray<{ readonly edits: ReadonlyArray<Edit> }>): ReadonlySet<string> =>
  new Set(files.flatMap(({ edits }) => removedLines(edits).map(({ text }) => text.trim())))

const SHOWN_LINES = 5

/** The start of an edit, as a diff shows it. */
export const showEdit = ({ removed, added }: Edit): string =>
  [
    ...removed.slice(0, SHOWN_LINES).map(({ text }) => `- ${text}`),
    ...added.slice(0, SHOWN_LINES).map(({ text }) => `+ ${text}`),
  ].join("\n")

export const LONGEST_TEXT = 8 << 20
const MOST_LINES = 250_000

const linesIn = (text: string): number => {
  let lines = 0
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++
  return lines
}

/** Tells whether a file's texts are small enough to read, while all that it let through fit this many full-sized ones. */
export const roomFor = (count: number): ((...texts: ReadonlyArray<string>) => boolean) => {
  let left = count
  return (...texts) => {
    const shares = texts.map((text) => Math.max(text.length / LONGEST_TEXT, linesIn(text) / MOST_LINES))
    const needed = shares.reduce((sum, share) => sum + share, 0)
    const fits = needed <= left && shares.every((share) => share <= 1)
    if (fits) left -= needed
    return fits
  }
}
