import { parsedTable, stringsOf } from "../tree.ts"
import { brokenFile, detached, extended, type LineReader, tally, TOO_MANY } from "./result.ts"

/** Of packages, and of tests that run at once. */
const MOST_TRACKED = 10_000
const LONGEST_NAME = 1000
/** A package's output has this, unless its tests exit early or one panics. */
const LAST_WORD = /^(?:PASS|FAIL)\n$|\[(?:build|setup) failed\]|no test files|\tcoverage: /

/** Reads `go test -json`, which wraps whatever a test prints. A result's `file` is its package until it is located. */
export const goReader = (): LineReader => {
  const found = tally()
  /** What each running test and package has printed. */
  const running = new Map<string, string>()
  const failing = new Set<string>()
  const finished = new Set<string>()
  let compiler = ""
  let complete = true
  const overflowed = (): boolean => Math.max(failing.size, finished.size, running.size) > MOST_TRACKED
  return {
    wants: (text) => text.includes('"Action":"'),
    read: (line) => {
      if (!line.startsWith("{") || overflowed()) return
      const event = parsedTable(() => JSON.parse(line))
      const [action, owner = "", test] = ["Action", "Package", "Test"].map(
        (key) => stringsOf(event[key]).map((text) => detached(text.slice(0, LONGEST_NAME)))[0],
      )
      const [output = ""] = stringsOf(event["Output"])
      const key = `${owner} ${test ?? ""}`
      if (test === undefined && LAST_WORD.test(output)) finished.add(owner)
      if (action === "build-output") compiler = extended(compiler, output.trimEnd())
      else if (action === "start" || action === "run") running.set(key, "")
      else if (action === "output" && running.has(key) && !/^(?:=== |\s*--- )/.test(output))
        running.set(key, extended(running.get(key), output.trimEnd()))
      if (action !== "pass" && action !== "fail" && action !== "skip") return
      const message = running.get(key) ?? ""
      running.delete(key)
      if (test !== undefined) {
        if (action === "fail") failing.add(owner)
        return found.add({ name: test, status: action, file: owner, message })
      }
      for (const [unfinished, said] of running) {
        if (!unfinished.startsWith(key)) continue
        found.add({ name: unfinished.slice(key.length), status: "fail", file: owner, message: said })
        running.delete(unfinished)
        complete = false
      }
      if (action === "fail" && !failing.has(owner)) found.add(brokenFile(owner, compiler + message))
      if (action !== "skip" && !finished.has(owner)) complete = false
    },
    finish: () => (overflowed() ? TOO_MANY : found.results(complete && running.size === 0)),
  }
}

/** The output as `go test -v` would have printed it. */
export const goTranscript = (output: string): string =>
  output.replace(/^.*"Action":".*\n?/gm, (line) => stringsOf(parsedTable(() => JSON.parse(line))["Output"]).join(""))
