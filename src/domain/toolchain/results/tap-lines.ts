import { detached, type LineReader } from "./result.ts"

const TAP_LINE = /^ {0,64}(?:(?:not )?ok\b|1\.\.\d|TAP version|Bail out!|# Subtest\b)/m
const MOST_CHARACTERS = 4_000_000
const MOST_LINES = 100_000
const MOST_DETAIL_LINES = 60

export interface TapLines {
  readonly lines: ReadonlyArray<string>
  readonly overflowed: boolean
}

/** Keeps the lines that could be TAP, and the details of failures. The parser is loaded only if they are needed. */
export const tapLineReader = (): LineReader<TapLines> => {
  const lines: Array<string> = []
  let size = 0
  let afterFailure = false
  let details: { readonly end: string; count: number } | undefined
  const overflowed = (): boolean => size > MOST_CHARACTERS || lines.length > MOST_LINES
  const keep = (line: string): void => {
    size += line.length
    if (!overflowed()) lines.push(detached(line))
  }
  return {
    wants: (text) => !overflowed() && (afterFailure || details !== undefined || TAP_LINE.test(text)),
    read: (line) => {
      if (details !== undefined && (line === details.end || !line.startsWith(details.end.slice(0, -3)))) {
        if (line === "") return
        keep(details.end)
        details = undefined
      }
      if (details !== undefined) {
        if ((details.count += 1) <= MOST_DETAIL_LINES) keep(line)
      } else if (afterFailure && /^ +---$/.test(line)) {
        details = { end: line.replace("---", "..."), count: 0 }
        keep(line)
      } else if (TAP_LINE.test(line)) keep(line)
      afterFailure = details === undefined && /^ *not ok\b/.test(line)
    },
    finish: () => ({ lines, overflowed: overflowed() }),
  }
}
