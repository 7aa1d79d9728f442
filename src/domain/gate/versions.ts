import type { Edit } from "./patch.ts"

interface Edited {
  readonly path: string
  readonly edits: ReadonlyArray<Edit>
}

/** Without quotes it needs three parts, which no number has. */
const VERSION_LINE =
  /^[\w\s:&.]{0,40}version_{0,2}[\w\s:&']{0,20}=\s*(?:["']v?\d+\.\d[\w.+-]*["']|\d+\.\d+\.\d+)[;,]?\s*(?:# \w.*)?$/i

/** Only its owner can move a tag. A commit id may be any fork's, so a new one is left to a person. */
const TAG = /^([\s-]*(?:uses: [\w./-]+@|rev: ))(["']?)(?:v\d+|v?\d+(?:\.\d+){1,3})\2$/
const RUNTIMES = /^(\s*(?:node|python|go|rust|ruby|java|php)(?:[-_]versions?)?: )\[([\w\s.,"'-]*)\]$/

const replacesLines = (edits: ReadonlyArray<Edit>, isHarmless: (old: string, now: string) => boolean): boolean =>
  edits.length > 0 &&
  edits.every(
    ({ removed, added }) =>
      removed.length === added.length && removed.every(({ text }, at) => isHarmless(text, added[at]?.text ?? "")),
  )

const movesTag = (old: string, now: string): boolean => TAG.test(old) && TAG.exec(old)?.[1] === TAG.exec(now)?.[1]

/** To drop a runtime could hide a failure on it. */
const addsRuntimes = (old: string, now: string): boolean => {
  const [[, key, before = ""] = [], [, newKey, after = ""] = []] = [old, now].map((line) => RUNTIMES.exec(line) ?? [])
  const [had = [], has = []] = [before, after].map((list) => list.split(",").map((item) => item.trim()))
  return key !== undefined && key === newKey && new Set([...has, ...had]).size === new Set(has).size
}

/** Whether only the project's own version number changed. */
export const bumpsVersion = ({ edits }: Edited): boolean =>
  replacesLines(edits, (old, now) => VERSION_LINE.test(old) && VERSION_LINE.test(now))

/** Whether a harness file changed only in versions, so that all that it ran still runs. */
export const bumpsHarness = (file: Edited): boolean => {
  if (/(?:^|\/)setup\.(?:py|cfg)$/.test(file.path)) return bumpsVersion(file)
  if (file.path === ".pre-commit-config.yaml") return replacesLines(file.edits, movesTag)
  return (
    file.path.startsWith(".github/workflows/") &&
    replacesLines(file.edits, (old, now) => movesTag(old, now) || addsRuntimes(old, now))
  )
}
