import { skeleton } from "./code.ts"

/** An item that only a test build compiles. `owner` names the blocks around it. */
interface TestItem {
  readonly start: number
  readonly end: number
  readonly owner: string
}

interface Layout {
  readonly tests: ReadonlyArray<TestItem>
  /** Where each block closes, by its `owner` name. */
  readonly closes: ReadonlyMap<string, number>
}

const TEST_ATTRIBUTE = /#\[\s*(?:cfg\(\s*(?:all\(\s*)?test\b|(?:\w+::)?(?:test|rstest)\b)/
const ITEM_KEYWORD = /\b(?:mod|fn|impl|use|const|static|struct|enum|trait|type|extern|macro_rules)\b/

const layoutOf = (text: string): Layout => {
  const code = skeleton(".rs", text)
  const tests: Array<TestItem> = []
  const closes = new Map([["", text.length]])
  const owners = [""]
  let test: { start: number; depth: number } | null = null
  let itemStart = 0
  let brackets = 0
  for (const { 0: mark, index } of code.matchAll(/[{};[\]]/g)) {
    if (mark === "[" || mark === "]") brackets += mark === "[" ? 1 : -1
    if (brackets > 0 || mark === "]") continue
    const header = code.slice(itemStart, index)
    if (test === null && mark !== "}" && TEST_ATTRIBUTE.test(header) && ITEM_KEYWORD.test(header))
      test = { start: itemStart + header.search(/#\[/), depth: owners.length }
    if (mark === "{") owners.push(`${(owners.at(-1) ?? "").slice(-400)}/${header.replace(/\s+/g, "")}`)
    if (mark === "}" && owners.length > 1) closes.set(owners.pop() ?? "", index)
    itemStart = index + 1
    if (test?.depth === owners.length && !(mark === "}" && code[itemStart] === ";")) {
      tests.push({ start: test.start, end: itemStart, owner: owners.at(-1) ?? "" })
      test = null
    }
  }
  return { tests, closes }
}

/** A file's source and its inline tests, each with the other's lines left empty so that line numbers hold. */
export const splitRust = (text: string): { readonly source: string; readonly tests: string } => {
  const lineEnds = (part: string): string => part.replace(/[^\n]+/g, "")
  let [source, tests, at] = ["", "", 0]
  for (const { start, end } of layoutOf(text).tests) {
    source += text.slice(at, start) + lineEnds(text.slice(start, end))
    tests += lineEnds(text.slice(at, start)) + text.slice(start, end)
    at = end
  }
  return { source: source + text.slice(at), tests }
}

/** One version's source with another version's inline tests, each in the block that it came from. */
export const joinRust = (sourceFrom: string, testsFrom: string): string => {
  const { source } = splitRust(sourceFrom)
  const { closes } = layoutOf(source)
  const placed = layoutOf(testsFrom)
    .tests.map(({ start, end, owner }) => ({ at: closes.get(owner), item: testsFrom.slice(start, end) }))
    .flatMap(({ at, item }) => (at === undefined ? [] : [{ at, item }]))
    .sort((a, b) => a.at - b.at)
  const parts = placed.map(({ at, item }, index) => `${source.slice(placed[index - 1]?.at ?? 0, at)}\n${item}\n`)
  return parts.join("") + source.slice(placed.at(-1)?.at ?? 0)
}
