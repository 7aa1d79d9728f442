import { type FinalResults, Parser, type Result } from "tap-parser"
import { stringsOf, tableAt } from "../tree.ts"
import { type Results, tally, testName } from "./result.ts"

const TIMING = /\s+(?:\(\d+(?:\.\d+)? ?m?s\)|in \d+ ?(?:ms|sec))$/

const messageOf = ({ diag }: Result): string | undefined =>
  diag === null
    ? undefined
    : Object.entries(tableAt(diag))
        .map(([key, value]) => `${key}: ${stringsOf(value)[0] ?? JSON.stringify(value)}`)
        .join("\n")

/** Several programs may have printed one after the other, each with its own plan and numbers. */
const documentsOf = (lines: ReadonlyArray<string>): ReadonlyArray<ReadonlyArray<string>> => {
  const documents: Array<Array<string>> = [[]]
  let planned = false
  let points = false
  let closed = false
  for (const line of lines) {
    const isPlan = /^1\.\.\d/.test(line)
    const isPoint = /^(?:not )?ok\b/.test(line)
    if (line.startsWith("TAP version") || (isPlan && planned) || (isPoint && closed)) {
      documents.push([])
      planned = points = closed = false
    }
    documents.at(-1)?.push(line)
    closed ||= isPlan && points
    planned ||= isPlan
    points ||= isPoint
  }
  return documents.filter((document) => document.some((line) => /^(?:(?:not )?ok\b|1\.\.\d|TAP version)/.test(line)))
}

/** Null if the lines hold no TAP. */
export const readTap = (lines: ReadonlyArray<string>): Results | null => {
  const found = tally()
  let complete = true
  const listen = (parser: Parser, path: ReadonlyArray<string>): void => {
    let child: Parser | undefined
    parser.on("child", (inner: Parser) => {
      child = inner
      listen(inner, /\.[cm]?[jt]sx?$|\.t$/.test(inner.name) ? path : [...path, inner.name])
    })
    parser.on("assert", (point: Result) => {
      const sumsUp = child !== undefined && (point.ok || child.results?.ok === false)
      child = undefined
      if (sumsUp) return
      const name = testName([...path, point.name.replace(TIMING, "") || "(unnamed)"])
      const status = point.skip !== false || point.todo !== false ? "skip" : point.ok ? "pass" : "fail"
      found.add({ name, status, message: point.ok ? undefined : messageOf(point) })
    })
    parser.on("complete", ({ bailout, count, plan }: FinalResults) => {
      if (bailout !== false || plan.end !== count) complete = false
    })
  }
  const documents = documentsOf(lines)
  for (const document of documents) {
    const parser = new Parser()
    listen(parser, [])
    parser.end(`${document.join("\n")}\n`)
    if (!document.some((line) => /^1\.\.\d/.test(line))) complete = false
  }
  // A lone line that starts with "ok" is how many a script says that it is done.
  return lines.some((line) => /^(?:1\.\.\d|TAP version|(?:not )?ok \d)/.test(line)) ? found.results(complete) : null
}
