import type { Edit } from "./patch.ts"

interface Edited {
  readonly path: string
  readonly edits: ReadonlyArray<Edit>
}

/** The project's own version, and not `MIN_TLS_VERSION`. Without quotes it needs three parts, which no number has. */
const VERSION_LINE =
  /^([\w\s.]{0,40}\b_{0,2}(?:(?:current|app|lib|library|package|pkg|sdk|cli|release)_?)?version_{0,2}(?:[\s:][\w\s:&']{0,20})?=\s*)(?:["']v?\d+\.\d[\w.+-]*["']|\d+\.\d+\.\d+)([;,]?\s*(?:(?:#|\/\/).*)?)$/i

/** Only its owner can move a tag. A commit id may be any fork's, so a new one is left to a person. */
const TAG = /^([\s-]*(?:uses: [\w./-]+@|rev: ))(["']?)(?:v\d+|v?\d+(?:\.\d+){1,3})\2$/
const RUNTIMES = /^(\s*(?:node|python|go|rust|ruby|java|php)(?:[-_]versions?)?: )\[(.*)\]$/
const RUNTIME = /^(["']?)[\w.-]+\1$/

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
  const keepsAll = new Set([...has, ...had]).size === new Set(has).size
  return key !== undefined && key === newKey && keepsAll && has.every((item) => RUNTIME.test(item))
}

const aroundVersion = (line: string): string => line.replace(VERSION_LINE, "$1\n$2")

/** Whether only the project's own version number changed. */
export const bumpsVersion = ({ edits }: Edited): boolean =>
  replacesLines(
    edits,
    (old, now) => [old, now].every((line) => VERSION_LINE.test(line)) && aroundVersion(old) === aroundVersion(now),
  )

/** Whether a harness file changed only in versions, so that all that it ran still runs. */
export const bumpsHarness = (file: Edited): boolean => {
  if (/(?:^|\/)setup\.(?:py|cfg)$/.test(file.path)) return bumpsVersion(file)
  if (file.path === ".pre-commit-config.yaml") return replacesLines(file.edits, movesTag)
  return (
    file.path.startsWith(".github/workflows/") &&
    replacesLines(file.edits, (old, now) => movesTag(old, now) || addsRuntimes(old, now))
  )
}
