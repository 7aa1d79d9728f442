import { plural } from "../../text.ts"
import { type Part, testParts, touches } from "../change.ts"
import { TEST_DECLARATION, testTitles } from "../code.ts"
import {
  type Evidence,
  NOT_REACHED,
  type Outcome,
  silenced,
  someOf,
  steadyPasses,
  type TestHistory,
  UNREAD,
} from "../evidence.ts"
import { addedLines, removedLines, showEdit } from "../patch.ts"
import { isFixture } from "../paths.ts"
import { isReadable, namesOf, type Run, type Test, testsOf, without } from "../run.ts"
import { addsFocus, gainsAssertions, skipsWithReason, type Weakening } from "../test-edits.ts"

type Findings = NonNullable<Outcome["findings"]>

const REMOVAL_ADVICE = "Check that nothing worth testing is lost. The label behavior-change allows it in advance."

const about = (tests: ReadonlyArray<Test>, finding: (which: string) => Findings[number]): Findings =>
  tests[0] === undefined
    ? []
    : [
        {
          ...finding(someOf(tests.map(({ name }) => name))),
          test: tests[0].name,
          file: tests[0].file,
          excerpt:
            tests.length > 1
              ? tests
                  .slice(0, 10)
                  .map(({ name }) => name)
                  .join("\n")
              : undefined,
        },
      ]

/** The test files that were rewritten into more passing tests and more assertions: theirs may merge and split. */
const reorganisedFiles = ({ change, base, candidate }: Evidence, { weakened }: TestHistory): ReadonlySet<string> => {
  const rewritten = new Set(weakened.filter(({ how }) => how === "rewritten").map(({ path }) => path))
  const passesIn = (run: Run, path: string): number => testsOf(run, "pass").filter(({ file }) => file === path).length
  return new Set(
    testParts(change)
      .filter((part) => rewritten.has(part.path) && gainsAssertions(part))
      .map(({ path }) => path)
      .filter((path) => passesIn(candidate, path) > passesIn(base[0], path)),
  )
}

/** The base's tests that no longer run: those that an edit plainly removes, and those that just fell silent. */
const missingTests = (
  evidence: Evidence,
  { renames, weakened }: TestHistory,
  reported: ReadonlySet<string>,
): { readonly removed: ReadonlyArray<Test>; readonly silent: ReadonlyArray<Test> } => {
  const { change, base, candidate, held } = evidence
  const skipped = namesOf(candidate, "skip")
  const isSettled = ({ name }: Test): boolean => renames.names.has(name) || reported.has(name)
  const newSkips = new Set(without(testsOf(candidate, "skip"), testsOf(base[0], "skip")).map(({ name }) => name))
  const [present, reached] = [namesOf(candidate), new Set(testsOf(candidate).map(({ file }) => file))]
  // Some failures, such as a hook's, have a name only while they fail: so one is missed only with all of its file.
  const hushed = testsOf(base[0], "fail").filter(
    ({ name, file, wholeFile }) =>
      newSkips.has(name) || !(wholeFile || present.has(name) || file === undefined || reached.has(file)),
  )
  const missing = [...silenced(base, candidate), ...hushed].filter((test) => !isSettled(test))
  const ranToItsEnd =
    isReadable(candidate) && candidate.commands.every(({ tests, complete }) => tests === null || complete)
  const asMany = testsOf(candidate, "pass").length >= testsOf(base[0], "pass").length
  const cutBySource = new Set(held === null ? [] : silenced(base, held).map(({ name }) => name))
  const deliberate = ranToItsEnd && !addsFocus(change)
  const skipsIn = skipsWithReason(change)
  // Tests are also named after what the source holds, such as the rows of a table.
  const isRemoved = ({ name, file }: Test): boolean =>
    deliberate && (skipped.has(name) ? skipsIn(file) : weakened.length > 0 || (cutBySource.has(name) && asMany))
  return { removed: missing.filter(isRemoved), silent: missing.filter((test) => !isRemoved(test)) }
}

const HOW = {
  dropped: "removes assertions",
  disarmed: "can stop an old test from failing",
  rewritten: "rewrites an old test",
}

const declared = ({ edits }: Part): number =>
  addedLines(edits).filter(({ text }) => TEST_DECLARATION.test(text)).length -
  removedLines(edits).filter(({ text }) => TEST_DECLARATION.test(text)).length

/** The changed files that had tests, none of which passed at the base. No run shows that their old form still holds. */
const neverRun = ({ change, base }: Evidence): ReadonlySet<string> => {
  const passed = testsOf(base[0], "pass")
  const files = new Set(passed.map(({ file }) => file))
  const unplaced = testParts(change).filter(({ path }) => !files.has(path) && !isFixture(path))
  if (unplaced.length === 0 || files.has(undefined)) return new Set()
  // A test may also run from a file that was built from its own, or that inherits it.
  const titles = new Set(
    passed.flatMap(({ name }) => name.split(/ > |::/).flatMap((part) => [part, part.split(/[[/]/)[0]])),
  )
  const isUnrun = (declared: ReadonlyArray<string>): boolean =>
    declared.length > 0 && !declared.some((title) => titles.has(title))
  return new Set(unplaced.filter(({ oldText }) => isUnrun(testTitles(oldText))).map(({ path }) => path))
}

/** New tests that the test commands never reached, or skipped. */
const unrunTests = ({ change, base, candidate }: Evidence): Findings => {
  const parts = testParts(change).filter(({ path }) => !isFixture(path))
  const fresh = without(testsOf(candidate), testsOf(base[0]))
  const ran = fresh.filter(({ status }) => status !== "skip")
  const reached = new Set(testsOf(candidate).flatMap(({ file, wholeFile }) => (wholeFile ? [] : file)))
  const changed = new Set(parts.map(({ path }) => path))
  const isUnplaced = ran.some(({ file }) => file === undefined || !changed.has(file))
  const grew = parts.reduce((sum, part) => sum + declared(part), 0) > 0
  const unreached = parts.filter((part) => grew && !isUnplaced && declared(part) > 0 && !reached.has(part.path))
  const advice = "Make it run here: see verify.commands, and verify.services or verify.env for what it needs."
  const skipped = fresh.filter(({ status }) => status === "skip")
  return skipped.length > 0 && parts.length > 0
    ? about(skipped, (which) => ({
        kind: "test-not-run",
        settledBy: "person",
        summary: `The new test ${which} is skipped here.`,
        advice,
      }))
    : unreached.map(({ path }) => ({
        kind: "test-not-run",
        settledBy: "person",
        summary: `${path} has new tests, and none of them ran.`,
        advice,
        file: path,
      }))
}

/** `held` is what that check found, which is not said twice. `proven` is whether a test shows what the source does. */
export const censusCheck = (evidence: Evidence, history: TestHistory, held: Outcome, proven: boolean): Outcome => {
  const { change, terms, base, candidate } = evidence
  if (evidence.held === null) return NOT_REACHED
  if (!isReadable(base[0]) && !isReadable(candidate)) return UNREAD
  const heldFindings = held.findings ?? []
  const { removed, silent } = missingTests(evidence, history, new Set(heldFindings.flatMap(({ test }) => test ?? [])))
  // Where the old tests hold on a proven change, rewording them hides nothing; taking from them still might.
  const mayRewrite = proven && touches(change, "source") && heldFindings.length === 0
  const reorganised = mayRewrite ? reorganisedFiles(evidence, history) : new Set<string>()
  const skipped = namesOf(candidate, "skip")
  const lost = removed.filter(
    ({ name, file = "" }) => !terms.behaviorChange && (skipped.has(name) || !reorganised.has(file)),
  )
  const missing = [
    ...about(silent, (which) => ({
      kind: "tests-silenced",
      settledBy: "author",
      summary: `${which} ran at the base, but not on the change.`,
      advice:
        "Make it run again: look for a skip, an `only`, an early exit, or a file that the runner no longer finds.",
    })),
    ...about(lost, (which) => ({
      kind: "tests-removed",
      settledBy: "person",
      summary: `The change takes out ${which}, which ran at the base.`,
      advice: REMOVAL_ADVICE,
    })),
  ]
  const explained = terms.behaviorChange || missing.length + heldFindings.length > 0
  const unheld = mayRewrite && history.weakened.length > 0 ? neverRun(evidence) : new Set<string>()
  const isHarmless = ({ path, how }: Weakening): boolean =>
    how === "rewritten" ? mayRewrite && !unheld.has(path) : how === "dropped" && reorganised.has(path)
  const doubtful = explained ? [] : history.weakened.filter((weakening) => !isHarmless(weakening))
  const excused = without(removed, lost).map(({ name }) => name)
  const renamed = history.renames.names.size
  const gone = silenced(base, candidate).length - renamed
  return {
    detail:
      `${steadyPasses(base).length - Math.max(gone, 0)} of the base's ${plural(steadyPasses(base).length, "passing test")} still run` +
      `${renamed > 0 ? `, ${renamed} under a new name` : ""}.`,
    findings: [
      ...missing,
      ...doubtful.map(({ path, edit, how }): Findings[number] => ({
        kind: "assertions-changed",
        settledBy: "person",
        summary: `This edit ${HOW[how]}${unheld.has(path) ? " that does not pass or run here" : ""}.`,
        advice: REMOVAL_ADVICE,
        file: path,
        line: edit.at,
        excerpt: showEdit(edit),
      })),
      ...unrunTests(evidence),
    ],
    signals: [
      ...(excused.length > 0 ? [`The change merges or takes out ${someOf(excused)}, which ran at the base.`] : []),
      ...(doubtful.length > 0 ? [] : history.weakened.slice(0, 3)).map(
        ({ path, edit, how }) => `${path}:${edit.at} ${HOW[how]}: ${edit.removed[0]?.text.trim() ?? ""}`,
      ),
    ],
  }
}
