import { parsedTable, stringsOf } from "../tree.ts"
import { brokenFile, type LineReader, type Results, tally, testName } from "./result.ts"

export interface Recorded {
  /** Null if no runner that we hook into was started. */
  readonly results: Results | null
  /** The runners that said they would print their results instead: `go` or `cargo`. */
  readonly printed: ReadonlySet<string>
  /** A `pretest` script failed, and the tests were run all the same. */
  readonly failedStep: boolean
}

/** Reads what the hooks in assets/runners write. */
export const recordReader = (): LineReader<Recorded> => {
  const found = tally()
  const printed = new Set<string>()
  let started = false
  let open = 0
  let failedStep = false
  let garbled = false
  return {
    wants: () => true,
    read: (line) => {
      if (line === "") return
      const record = parsedTable(() => JSON.parse(line))
      const { type, status, format, line: number } = record
      const [file] = stringsOf(record["file"])
      const [message] = stringsOf(record["message"])
      started ||= type !== "printed" && type !== "failed-step"
      if (type === "begin") open += 1
      else if (type === "end") open -= 1
      else if (type === "failed-step") failedStep = true
      else if (type === "printed" && (format === "go" || format === "cargo")) printed.add(format)
      else if (type === "broken") found.add(brokenFile(file, message))
      else if (type === "test" && (status === "pass" || status === "fail" || status === "skip")) {
        const name = testName(stringsOf(record["path"]))
        found.add({ name, status, file, line: typeof number === "number" ? number : undefined, message })
      } else if (type !== "runner") garbled = true
    },
    finish: () => ({ results: started ? found.results(open === 0 && !garbled) : null, printed, failedStep }),
  }
}
