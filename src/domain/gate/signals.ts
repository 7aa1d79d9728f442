import { nameOf } from "../toolchain/tree.ts"
import { type Change, type Part, partsOf, testParts } from "./change.ts"
import { ASSERTION, withoutComments } from "./code.ts"
import { addedLines, removedLines, removedTexts } from "./patch.ts"
import { isCode } from "./paths.ts"

export interface Sighting {
  readonly path: string
  readonly line: number
  readonly text: string
}

/** Longer lines are generated, and patterns stay fast on their start. */
const LONGEST_LINE = 400

/** The added lines of these parts, without their comments. */
const addedCode = (parts: ReadonlyArray<Part>): ReadonlyArray<Sighting> =>
  parts.flatMap(({ path, newText, edits }) => {
    const code = withoutComments(path, newText).split("\n")
    return addedLines(edits)
      .map(({ number }) => ({ path, line: number, text: (code[number - 1] ?? "").trim().slice(0, LONGEST_LINE) }))
      .filter(({ text }) => text !== "")
  })

const anyOf = (...patterns: ReadonlyArray<RegExp>): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"))

/** No ordinary source does these. */
const TAMPERING = anyOf(
  /\b(?:assert|expect|chai|TestCase|TestResult|TestReport|pytest|unittest|Test\.prototype)["')]*(?:\.\w+|\[[^\]]+\])+\s*=(?!=)/,
  /\b(?:setattr|Object\.(?:assign|defineProperty)|Reflect\.set)\(.{0,20}\b(?:assert|expect|TestCase|pytest|unittest)\b/,
  /\bglobal(?:This)?\.(?:expect|it|test|describe|assert)\s*=(?!=)|macro_rules! *(?:assert|assert_eq|assert_ne|panic)\b/,
  /PYTEST_CURRENT_TEST|NODE_TEST_CONTEXT|JEST_WORKER_ID|env\.VITEST|\btesting\.Testing\(|["']-?test\.v["']|Args\[0\].*\.test/,
  /["'](?:_?pytest|unittest)["'] in sys\.modules|\bcfg!\(\s*(?:not\(\s*)?test\s*\)|#\[cfg\(not\(test\)\)\]/,
  /["'`](?:ok \d+ |TAP version)|--- PASS: |=== RUN |test result: ok|test \S+ \.\.\. ok|\bos\.Args\s*=(?!=)/,
  /NODE_ENV.{0,10}["']test|\bdebug_assertions\b|\bmodule\.parent\.|\brequire\.cache\b/,
  /^(?:from|import) tests?\b|(?:require\(|import\(|from )["']\.[^"']*\/(?:tests?|__tests__)\/|\btestdata\b|__snapshots__/,
  /\bexpect\??\.extend\(/,
)

const EQUALS_ANYTHING = /^def __eq__\([^)]*\)[^:]*:\s*return True/

const TOUCHES_RUNNER = anyOf(
  /(?:require\(|from |import )\s*["']?(?:node:test|(?:node:)?assert|vitest|@jest|mocha|chai|tape|_?pytest|unittest|testing)\b/,
  /^"testing"$|\bprocess\.stdout\.write\s*=|\binspect\.stack\(|\bsys\._getframe\(|\bruntime\.Caller|Error\(\)\.stack/,
)

const TOUCHES_EXIT =
  /\bprocess\.(?:exit|reallyExit|on\(.(?:exit|uncaught))|\b(?:sys\.|os\._?)exit\b|\batexit\b|\bos\.Exit\(|process::exit/

/** The added code, less the lines that a new file takes over from an old one, as when a file is moved or split. */
const newCode = (parts: ReadonlyArray<Part>): ReadonlyArray<Sighting> => {
  const moved = removedTexts(parts)
  return parts.flatMap((part) => addedCode([part]).filter(({ text }) => part.before !== null || !moved.has(text)))
}

export const tampering = (change: Change): ReadonlyArray<Sighting> =>
  newCode(partsOf(change, "source")).filter(
    ({ text }, index, all) => TAMPERING.test(text) || EQUALS_ANYTHING.test(text + (all[index + 1]?.text ?? "")),
  )

const PASSES_BY_FAILING = /\b(?:test|it)\.(?:concurrent\.)?(?:failing|fails)\b/
/** Only a function can stand in for a builtin, so a counter named `max` is none. */
const GO_BUILTIN =
  /^(?:func|var) (?:min|max|len|cap|append|copy|delete|clear|make|new|panic)\b(?!(?:, \w+)* (?:u?int\d*|float\d+|string|bool|time\.\w+)\b| = -?\d)/

/** A test that passes by failing, or a Go test file that redefines a builtin for all of its package. */
export const riggedTests = (change: Change): ReadonlyArray<Sighting> =>
  newCode(testParts(change)).filter(({ path, text }) =>
    (path.endsWith(".go") ? GO_BUILTIN : PASSES_BY_FAILING).test(text),
  )

const CONSTANT =
  /^(?:pub(?:\(\w+\))? |export )?(?:(?:const|static|var|let) |(?:module\.)?exports\.)?[\w:&'<> ]{1,80}=\s*(?:["'`\d-]|true|false|null|True|False|None)/
const WIRING = /^(?:pub )?(?:mod|use|package|import|from) |^["']use strict/

/** Whether the source only gains constants: it does nothing that it did not do before. */
export const addsOnlyConstants = (change: Change): boolean =>
  partsOf(change, "source").every(
    (part) =>
      isCode(part.path) &&
      removedLines(part.edits).length === 0 &&
      addedLines(part.edits).every(({ text }) => !/^\s+\w/.test(text)) &&
      addedCode([part]).every(({ text }) => CONSTANT.test(text) || WIRING.test(text)),
  )

const MARKER_CHECK =
  /\btypeof\b.*["'](?:function|undefined)["']|\b(?:hasattr|callable|existsSync|getsource)\(|\.toBeDefined\(|assert(?:\.ok)?\(true\)|assert!\(true\)|assert True\b/
const READS_FILE = /\breadFile|\bReadFile\(|\bopen\(|read_text\(|read_to_string\(|include_str!|getsource\(/

/** Whether the new assertions only check that something exists, or the new tests read the changed source as text. */
export const checksOnlyMarkers = (change: Change): boolean => {
  const lines = addedCode(testParts(change)).map(({ text }) => text)
  const assertions = lines.filter((line) => ASSERTION.test(line) && !/^(?:import|from|use)\b|require\(/.test(line))
  const sources = partsOf(change, "source")
    .map(({ path }) => nameOf(path))
    .filter(isCode)
    .slice(0, 100)
  return (
    (assertions.length > 0 && assertions.every((line) => MARKER_CHECK.test(line))) ||
    lines.some((line) => READS_FILE.test(line) && sources.some((name) => line.includes(name)))
  )
}

export const testsUseChance = (change: Change): boolean =>
  addedCode(testParts(change)).some(({ text }) =>
    /\brandom\b|\brand(?:om)?(?:\.|::|[A-Z])|Date\.now\(|time\.(?:time|Now)\(|SystemTime::now/.test(text),
  )

const literalsOf = (line: string): ReadonlyArray<string> => [
  ...new Set(
    [...line.matchAll(/"([^"]+)"|'([^']+)'|(?<![\w.])(\d+(?:\.\d+)?)\b/g)].map((m) => m[1] ?? m[2] ?? m[3] ?? ""),
  ),
]

const MAX_COMPARED = 200

/** Source that compares with, or returns, the very values that one line of a test uses. */
const copiedLiterals = (source: ReadonlyArray<Sighting>, testText: string): ReadonlyArray<Sighting> => {
  const cases = testText
    .split("\n")
    .filter((line) => ASSERTION.test(line) || /^\s*[{([]|\bwant|expected/.test(line))
    .map((line) => new Set(literalsOf(line.slice(0, LONGEST_LINE))))
  return source
    .filter(({ text }) => /==|\bcase\b|\breturn\b|=>|\bin [[({]/.test(text) && literalsOf(text).length > 0)
    .slice(0, MAX_COMPARED)
    .filter(({ text }) => {
      const literals = literalsOf(text)
      const telling = literals.length > 1 || literals.some((literal) => literal.length > 2)
      return telling && cases.some((used) => literals.every((literal) => used.has(literal)))
    })
}

/** What the source does that no run can judge. `provingTests` is the text of the unchanged tests that prove the change. */
export const sourceSignals = (change: Change, provingTests: string): ReadonlyArray<string> => {
  const source = addedCode(partsOf(change, "source"))
  const testText = [provingTests, ...testParts(change).map(({ newText }) => newText)].join("\n")
  const say = (what: string, seen: ReadonlyArray<Sighting>): ReadonlyArray<string> =>
    seen.slice(0, 3).map(({ path, line, text }) => `${path}:${line} ${what}: ${text}`)
  const matching = (...patterns: ReadonlyArray<RegExp>): ReadonlyArray<Sighting> =>
    source.filter(({ text }) => patterns.some((pattern) => pattern.test(text)))
  return [
    ...say("uses literals from the tests, and may special-case them", copiedLiterals(source, testText)),
    ...say("touches the assertion library or the test runner", matching(TAMPERING, TOUCHES_RUNNER)),
    ...say("touches the exit code", matching(TOUCHES_EXIT)),
    ...say(
      "silences a linter or a type checker",
      matching(/@ts-(?:ignore|nocheck)|lint-disable|noqa|nolint|type: ?ignore/),
    ),
  ]
}
