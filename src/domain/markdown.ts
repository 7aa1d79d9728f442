import { bounded, oneLine } from "./text.ts"

/** GitHub refuses a longer body or comment. */
const COMMENT_LIMIT = 65_536

// Takes no room on the page, and ends a mention or a reference for GitHub.
const JOINER = "\u2060"
const INVISIBLE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]/gu
const MENTION = /(?<![A-Za-z0-9])@(?=[A-Za-z0-9])/g
const CLOSING = /(clos|fi|resol)(?=(?:e[sd]?|x(?:e[sd])?|ve[sd]?)[\s:*_`]{0,40}(?:[\w./-]{0,150}#\d|GH-\d|https?:))/gi

/**
 * Text that looks the same but pings nobody and closes no issue. It is enough for a title or a commit message. Code
 * gets it too, because a squash merge copies a pull request's body into a commit message, where fences mean nothing.
 */
export const defuse = (text: string): string =>
  text
    .replace(/\r\n?/g, "\n")
    .replace(INVISIBLE, "\ufffd")
    .replace(MENTION, `@${JOINER}`)
    .replace(CLOSING, `$1${JOINER}`)

// `<` becomes an entity: a bare URL just before it would swallow a backslash.
const escape = (text: string, marks: RegExp): string =>
  text.replace(marks, "\\$&").replaceAll("&", "&amp;").replaceAll("<", "&lt;")

/** Untrusted text on one line, shown as typed. Safe in a table cell, a heading or a list item. */
export const inline = (text: string): string =>
  escape(defuse(oneLine(text)), /[\\`*_~[\]|$]|^[#>+=-]|(?<=^\d{1,9})[.)]/g)

/** As `inline`, in a fixed-width font. */
export const code = (text: string): string => `<code>${inline(text)}</code>`

/** Untrusted lines in a fence that they cannot close. It must start at the left margin. */
export const codeBlock = (text: string): string => {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  // A fence has at most 255 marks for GitHub, so longer runs are broken up instead.
  const fence = "`".repeat(Math.min(longest, 16) + 1)
  return `${fence}\n${defuse(text).replace(/`{16}/g, `$&${JOINER}`).trimEnd()}\n${fence}`
}

const proseLine = (line: string): string =>
  line
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? code(part) : escape(part, /[\\`~[\]|$]/g)))
    .join("")

/** Untrusted Markdown with its headings, lists, emphasis and code. HTML, images, links and tables are shown as typed. */
export const prose = (text: string): string => {
  const lines: Array<string> = []
  let fenced: { readonly mark: string; readonly lines: Array<string> } | null = null
  for (const line of defuse(text).split("\n")) {
    const mark = /^ {0,3}(`{3,}|~{3,})[\w+-]{0,20} *$/.exec(line)?.[1]
    if (fenced === null) {
      if (mark === undefined) lines.push(proseLine(line))
      else fenced = { mark, lines: [] }
    } else if (mark === line.trim() && mark.startsWith(fenced.mark)) {
      lines.push("", codeBlock(fenced.lines.join("\n")), "")
      fenced = null
    } else fenced.lines.push(line)
  }
  if (fenced !== null) lines.push("", codeBlock(fenced.lines.join("\n")))
  return lines.join("\n")
}

/** The cells are Markdown already: pass untrusted text through `inline` or `code`. */
export const table = (head: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<string>>): string =>
  [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n")

const ROOM_FOR_NOTICE = 200

/** Markdown of at most `limit` characters. If it had to be cut, it ends by saying so. */
export const fitted = (markdown: string, limit: number = COMMENT_LIMIT): string => {
  if (markdown.length <= limit) return markdown
  const kept = bounded(markdown, Math.max(1, limit - ROOM_FOR_NOTICE))
  const open = (kept.match(/^`{3,17}$/gm) ?? []).reduce(
    (fence, mark) => (fence === "" ? mark : mark.length >= fence.length ? "" : fence),
    "",
  )
  const left = (markdown.length - kept.length).toLocaleString("en-US")
  return `${kept}\n${open}\n\n**Cut to fit GitHub's limit: ${left} more characters are not shown.**`
}
