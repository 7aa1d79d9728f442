import { brokenFile, detached, extended, type LineReader, MOST_TESTS, tally, type TestResult } from "./result.ts"

const OF_INTEREST = /^(?: +Running | +Doc-tests |failures:|successes:|running \d|test |---- |error)/m
const STATUS = { ok: "pass", FAILED: "fail", ignored: "skip" } as const
const MOST_MESSAGES = 500

/** A doctest is printed as `src/lib.rs - add (line 5)`. */
const identify = (printed: string, target: string | undefined): Omit<TestResult, "status"> => {
  const [, file, item, line] = /^(\S+) - (?:(.*) )?\(line (\d+)\)/.exec(printed) ?? []
  return file === undefined
    ? { name: printed.replace(/ - should panic$/, ""), file: target }
    : { name: `doctest ${item ?? ""}`.trim(), file, line: Number(line) }
}

/**
 * Reads `cargo test`, with both of its streams in order. A test's prints are captured and shown only after every
 * result, and a target whose results do not match its own count is incomplete.
 */
export const cargoReader = (): LineReader => {
  const found = tally()
  let complete = true
  let target: string | undefined
  let current: { expected: number; results: Array<[string, TestResult["status"]]>; listed: boolean } | undefined
  let messages = new Map<string, string>()
  let explaining: string | undefined
  let unanswered: string | undefined
  let compiler: string | undefined

  const close = (summed: boolean): void => {
    if (current === undefined) return
    for (const [printed, status] of current.results) {
      const test = identify(printed, target)
      found.add({ ...test, status, message: messages.get(test.name) })
    }
    if (!summed || current.results.length !== current.expected) complete = false
    messages = new Map()
    current = explaining = unanswered = undefined
  }

  const readBetweenTargets = (line: string): void => {
    const [, count] = /^running (\d+) tests?$/.exec(line) ?? []
    if (count !== undefined) current = { expected: Number(count), results: [], listed: false }
    else if (line.startsWith("error: could not compile")) {
      found.add(brokenFile(/--> (\S+?):\d/.exec(compiler ?? "")?.[1], extended(compiler, line)))
      compiler = undefined
    } else if (/^error(?:\[|: (?!test failed|doctest failed|\d+ targets? failed))/.test(line) || compiler !== undefined)
      compiler = extended(compiler, line)
  }

  return {
    wants: (text) => unanswered !== undefined || (explaining ?? compiler) !== undefined || OF_INTEREST.test(text),
    read: (line) => {
      const started = /^ {3,5}(?:Running (?:unittests )?(\S+) \(.*\)|Doc-tests \S+)$/.exec(line)
      if (started !== null) {
        close(false)
        target = started[1]
      } else if (current === undefined) readBetweenTargets(line)
      else if (!current.listed && /^running \d+ tests?$/.test(line)) {
        close(false)
        readBetweenTargets(line)
      } else if (line.startsWith("test result: ")) close(true)
      else if (line === "failures:" || line === "successes:") {
        current.listed = true
        explaining = undefined
      } else if (current.listed) {
        const [, heading] = /^---- (.*) stdout ----$/.exec(line) ?? []
        if (heading !== undefined)
          explaining = messages.size < MOST_MESSAGES ? identify(heading, target).name : undefined
        else if (explaining !== undefined) messages.set(explaining, extended(messages.get(explaining), line))
      } else {
        // With one thread the name comes before the test runs, and a child's output may come before the outcome.
        const [, name = unanswered, rest = line] = /^test (.{1,400}?) \.\.\. (.*)$/.exec(line) ?? []
        const [, outcome] = /^(ok|FAILED|ignored)(?:$|, )/.exec(rest) ?? []
        unanswered = outcome === undefined ? name : undefined
        if (name !== undefined && outcome !== undefined && current.results.length <= MOST_TESTS)
          current.results.push([detached(name), STATUS[outcome as keyof typeof STATUS]])
      }
    },
    finish: () => {
      close(false)
      return found.results(complete)
    },
  }
}
