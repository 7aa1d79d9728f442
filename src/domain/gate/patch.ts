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
