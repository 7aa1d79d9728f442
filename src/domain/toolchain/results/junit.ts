import { XMLParser } from "fast-xml-parser"
import { listOf, parsedTable, stringsOf, type Table, tableAt } from "../tree.ts"
import { type Results, tally, testName, type TestResult } from "./result.ts"

const isPath = (name: string): boolean => /^\S*(?:\/\S*\.\w+|\.(?:[cm]?[jt]sx?|py|rb|php|sh|bats))$/.test(name)
const attribute = (node: Table, name: string): string | undefined => stringsOf(node[`@_${name}`])[0]
const children = (node: Table, name: string): ReadonlyArray<unknown> => (name in node ? listOf(node[name]) : [])

/** GoogleTest and CTest tell of a test that did not run by an attribute alone. */
const statusOf = (test: Table): TestResult["status"] => {
  const said = attribute(test, "status") ?? ""
  if (/^(?:fail|error)/i.test(said)) return "fail"
  return "skipped" in test || /^(?:notrun|disabled|skip)/i.test(said) ? "skip" : "pass"
}

/** A file that is not well-formed, as when its writer died, is an incomplete run. */
export const readJUnit = (xml: string): Results => {
  const parser = new XMLParser({ ignoreAttributes: false, parseTagValue: false, htmlEntities: true })
  const document = parsedTable(() => parser.parse(xml, true))
  const found = tally()
  const visit = (suite: Table, path: ReadonlyArray<string>): void => {
    for (const test of children(suite, "testcase").map((node) => tableAt(node))) {
      const [problem] = [...children(test, "failure"), ...children(test, "error")]
      const owner = attribute(test, "classname") ?? ""
      const owners = owner === "" || path.length > 1 ? path : [owner]
      found.add({
        name: testName([...owners.filter((name) => !isPath(name)), attribute(test, "name") ?? "(unnamed)"]),
        status: problem === undefined ? statusOf(test) : "fail",
        file: attribute(test, "file") ?? attribute(suite, "file") ?? [owner, ...path].find(isPath),
        line: Number(attribute(test, "line")) || undefined,
        message: stringsOf([problem, attribute(tableAt(problem), "message"), tableAt(problem)["#text"]]).join("\n"),
      })
    }
    for (const inner of children(suite, "testsuite").map((node) => tableAt(node)))
      visit(inner, [...path, ...stringsOf(attribute(inner, "name"))])
  }
  visit("testsuites" in document ? tableAt(document, "testsuites") : document, [])
  return found.results("testsuites" in document || "testsuite" in document)
}
