import { detached, type LineReader, MOST_TESTS } from "./result.ts"

const TAP_LINE = /^ {0,64}(?:(?:not )?ok\b|1\.\.\d|TAP version|Bail out!|# Subtest\b)/m
const MOST_CHARACTERS = 16_000_000
/** A test may have a `# Subtest` line and a plan beside its result. */
const MOST_LINES = 3 * MOST_TESTS
const MOST_DETAIL_LINES = 60
const LONGEST_DETAIL = 2000
/** So that many failures cannot crowd out the results. */
const MOST_DETAILED_FAILURES = 500

export interface TapLines {
  readonly lines: ReadonlyArray<string>
  readonly overflowed: boolean
}

/** Keeps the lines that could be TAP, and the details of failures. The parser is loaded only if they are needed. */
export const tapLineReader = (): LineReader<TapLines> => {
  const lines: Array<string> = []
  let size = 0
  let failures = 0
  let afterFailure = false
  let details: { readonly end: string; room: number } | undefined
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
        if (details.room-- > 0 && line.length <= LONGEST_DETAIL) keep(line)
      } else if (afterFailure && /^ +---$/.test(line)) {
        details = { end: line.replace("---", "..."), room: MOST_DETAIL_LINES }
        if (++failures > MOST_DETAILED_FAILURES) details.room = 0
        keep(line)
      } else if (TAP_LINE.test(line)) keep(line)
      afterFailure = details === undefined && /^ *not ok\b/.test(line)
    },
    finish: () => ({ lines, overflowed: overflowed() }),
  }
}
