export interface TestResult {
  /** The enclosing suites and the test's own name. It does not hold the file, so a test may move. */
  readonly name: string
  readonly status: "pass" | "fail" | "skip"
  /** Relative to the repository, where the runner tells it. */
  readonly file?: string | undefined
  readonly line?: number | undefined
  readonly message?: string | undefined
  /** Not a test, but a file or a package that did not load or compile, or that died. It is named by its path. */
  readonly wholeFile?: true | undefined
}

export interface Results {
  readonly tests: ReadonlyArray<TestResult>
  /** False if a runner stopped before the end of its own plan or summary. */
  readonly complete: boolean
  /** There were more results than are read, so none is given. */
  readonly overflowed?: true | undefined
}

export const TOO_MANY: Results = { tests: [], complete: false, overflowed: true }

/** Takes a stream line by line, in bounded memory. */
export interface LineReader<A = Results> {
  readonly read: (line: string) => void
  /** Whether any line of this text could matter now. A flood of other output is skipped in bulk. */
  readonly wants: (text: string) => boolean
  readonly finish: () => A
}

export const testName = (path: ReadonlyArray<string>): string => path.join(" > ")

export const brokenFile = (file: string | undefined, message: string | undefined): TestResult => ({
  name: file ?? "(the test files)",
  status: "fail",
  file,
  message,
  wholeFile: true,
})

export const combined = (all: ReadonlyArray<Results>): Results =>
  all.some(({ overflowed }) => overflowed)
    ? TOO_MANY
    : { tests: all.flatMap(({ tests }) => tests), complete: all.every(({ complete }) => complete) }

export const MOST_TESTS = 100_000
const MOST_NAME_CHARACTERS = 16_000_000
const MOST_MESSAGE_CHARACTERS = 4_000_000

export interface Tally {
  readonly add: (test: TestResult) => void
  readonly results: (complete: boolean) => Results
}

/** A part of a long string keeps all of it in memory, unless it is copied. */
export const detached = (text: string): string => structuredClone(text)

/** Collects results up to the limits. Past the one on messages, only those are dropped. */
export const tally = (): Tally => {
  const tests: Array<TestResult> = []
  let names = 0
  let messages = 0
  let overflowed = false
  return {
    add: ({ name, status, file, line, message, wholeFile }) => {
      names += name.length + (file?.length ?? 0)
      overflowed ||= tests.length >= MOST_TESTS || names > MOST_NAME_CHARACTERS
      if (overflowed) return
      if (status === "fail") messages += message?.length ?? 0
      const kept = status === "fail" && messages <= MOST_MESSAGE_CHARACTERS ? message : undefined
      tests.push({ name: detached(name), status, file, line, message: kept, wholeFile })
    },
    results: (complete) => (overflowed ? TOO_MANY : { tests, complete }),
  }
}

const LONGEST_MESSAGE = 4000

/** Adds a line to a failure's message while there is room for all of it. */
export const extended = (message: string | undefined, line: string): string =>
  (message?.length ?? 0) + line.length > LONGEST_MESSAGE ? (message ?? "") : detached(`${message ?? ""}${line}\n`)
