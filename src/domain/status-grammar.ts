import { oneLine } from "./text.ts"

const VERBS = [
  "working",
  "paused",
  "blocked",
  "needs-decision",
  "resolved",
  "done",
  "failed",
  "captain-held",
  "note",
] as const
export type Verb = (typeof VERBS)[number]

const MAX_LINE = 8000
const MAX_OPEN_KEYS = 100

/** One line of a status file: `<verb> [name=value]...: <note>`. */
export interface StatusLine {
  readonly verb: Verb
  readonly key: string
  readonly tags: Readonly<Record<string, string>>
  readonly note: string
  /** The ISO time in a `paused` note's `until`. */
  readonly until: string | null
}

/** What a status file has said so far. Its size is bounded, however long the file is. */
export interface Status {
  /** The last line with a known verb other than `note`. */
  readonly latest: StatusLine | null
  /** The `blocked` and `needs-decision` lines that nothing has closed, oldest first. */
  readonly open: ReadonlyArray<StatusLine>
  /** The start of a line whose end has not been written yet. */
  readonly unfinished: string
}

export const NO_STATUS: Status = { latest: null, open: [], unfinished: "" }

const LINE = /^([a-z-]+)((?:[ \t]*\[[\w-]+=[^\]]*\])*)[ \t]*:(.*)$/s
const TAG = /\[([\w-]+)=([^\]]*)\]/g
const LEADING_KEY = /^\[key=([^\]]*)\] ?/

/** Null for prose. */
export const parseStatusLine = (text: string): StatusLine | null => {
  const [, word, tagText = "", rest = ""] = LINE.exec(text.slice(0, MAX_LINE).trim()) ?? []
  const verb = VERBS.find((known) => known === word)
  if (verb === undefined) return null
  const tags = Object.fromEntries([...tagText.matchAll(TAG)].map(([, name = "", value = ""]) => [name, value]))
  const said = oneLine(rest)
  const note = said.replace(LEADING_KEY, "")
  const until = verb === "paused" ? /\buntil (\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d)?Z)/.exec(note)?.[1] : undefined
  return { verb, key: tags["key"] || LEADING_KEY.exec(said)?.[1] || "default", tags, note, until: until ?? null }
}

const openAfter = (open: Status["open"], line: StatusLine): Status["open"] => {
  const others = open.filter(({ key }) => key !== line.key)
  switch (line.verb) {
    case "blocked":
    case "needs-decision":
      return [...others, line].slice(-MAX_OPEN_KEYS)
    case "resolved":
    case "captain-held":
      return others
    case "done":
    case "failed":
      return []
    default:
      return open
  }
}

const withLine = (status: Status, text: string): Status => {
  const line = parseStatusLine(text)
  return line === null || line.verb === "note"
    ? status
    : { ...status, latest: line, open: openAfter(status.open, line) }
}

/** Takes in the next piece of the file, cut anywhere. A line counts once its line end has been written. */
export const feedStatus = (status: Status, chunk: string): Status => {
  const lines = (status.unfinished + chunk).split("\n")
  const unfinished = (lines.pop() ?? "").slice(0, MAX_LINE)
  return { ...lines.reduce(withLine, status), unfinished }
}

/** For when the writer has ended or fallen silent: a last line without its line end counts too. */
export const endStatus = (status: Status): Status => feedStatus(status, "\n")

/** The line that says where the work stands: the newest one still open, else the latest. */
export const standingOf = (status: Status): StatusLine | null => status.open.at(-1) ?? status.latest

/** The status line that ends a message, or else opens it, without the Markdown that a model may put around it. */
export const statusInMessage = (message: string): StatusLine | null => {
  const lines = message.split("\n").filter((line) => !/^\s*(?:`{3,}\w*\s*)?$/.test(line))
  const parse = (line = ""): StatusLine | null =>
    parseStatusLine(line.replace(/^[\s>*`]{0,8}([a-z-]+)[*`]{0,3}:[*`]{0,3}/, "$1:"))
  // `failed: 0` is a count of tests.
  return [lines.at(-1), lines[0]].map(parse).find((line) => line !== null && !/^\d+\W*$/.test(line.note)) ?? null
}
