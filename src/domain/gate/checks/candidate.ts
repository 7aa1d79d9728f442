import { plural } from "../../text.ts"
import { type Blob, type Change, partsOf } from "../change.ts"
import { type Evidence, howItEnded, lastLines, located, newFailures, type Outcome, someOf } from "../evidence.ts"
import { addedLines, removedTexts, showEdit } from "../patch.ts"
import { isCode, isFixture } from "../paths.ts"
import { endedBadly, isReadable, namesOf, type Step, succeeded, testsOf } from "../run.ts"
import { riggedTests, type Sighting, tampering } from "../signals.ts"

type Findings = NonNullable<Outcome["findings"]>
type Runs = Pick<Evidence, "change" | "base" | "candidate">

const stepFinding = (kind: string, step: Step, advice: string, excerpt = lastLines(step.output)): Findings[number] => ({
  kind,
  settledBy: "author",
  summary: `${howItEnded(step)}.`,
  advice,
  excerpt,
})

/** The lines that a linter prints now and did not at the base, if it got worse; else null. Line numbers do not count. */
const worseLines = (change: Change, before: Step, after: Step): ReadonlyArray<string> | null => {
  const shape = (line: string): string =>
    line
      .replace(/[\d.]+ ?m?s\b|\d+/g, "")
      .replace(/\s+/g, " ")
      .trim()
  const [old = [], now = []] = [before, after].map(({ output }) =>
    output.split("\n").filter((line) => shape(line) !== ""),
  )
  const left = new Map<string, number>()
  for (const line of old) left.set(shape(line), (left.get(shape(line)) ?? 0) + 1)
  const fresh = now.filter((line) => {
    const count = left.get(shape(line)) ?? 0
    left.set(shape(line), count - 1)
    return count <= 0
  })
  const namesChangedFile = (line: string): boolean => change.some(({ file }) => line.includes(file.path))
  // Only the end of a long output is kept, and the new lines may have come before it.
  const wasCut = [before, after].some(({ lines = 0, output }) => lines > output.split("\n").length)
  const grew = wasCut ? (after.lines ?? 0) > (before.lines ?? 0) : now.length > old.length
  return grew || fresh.some(namesChangedFile) ? fresh : null
}

const worseChecks = ({ change, base: [base], candidate }: Runs): Findings =>
  candidate.checks.flatMap((step, index) => {
    const before = base.checks[index]
    if (succeeded(step)) return []
    const advice = "Run it, and mend what it reports about your change."
    if (before === undefined || succeeded(before) || (step.timedOut && !before.timedOut))
      return [stepFinding("check-failed", step, advice)]
    const worse = worseLines(change, before, step)
    if (worse === null) return []
    const summary = `${howItEnded(step)}, and reports more than it does at the base.`
    return [{ ...stepFinding("check-failed", step, advice, lastLines(worse.join("\n"))), summary }]
  })

/** What fails on the change and did not at the base. */
export const regressions = (runs: Runs): Findings => {
  const { base, candidate } = runs
  if (candidate.broken !== null) {
    const { stage, step } = candidate.broken
    return [stepFinding(`${stage}-failed`, step, `Mend the ${stage}: no test can run until it succeeds.`)]
  }
  const known = namesOf(base[0])
  const failures = newFailures(base, candidate).map((test): Findings[number] => ({
    kind: "test-failed",
    settledBy: "author",
    summary: known.has(test.name) ? `"${test.name}" fails, and did not at the base.` : `"${test.name}" fails.`,
    advice: "Change the source until this test passes. Do not delete, skip or loosen it.",
    ...located(test),
  }))
  // A base that merely stops early, with exit code 0, excuses no other code.
  const excuses = (there: Step | undefined, step: Step): boolean =>
    there !== undefined && endedBadly(there) && (step.code === 0 || there.code !== 0)
  const excused = (step: Step, index: number): boolean =>
    !step.timedOut && base.some(({ commands }) => excuses(commands[index], step))
  const commands = candidate.commands
    .filter((step, index) => endedBadly(step) && !excused(step, index) && (step.timedOut || failures.length === 0))
    .map((step) =>
      step.timedOut
        ? stepFinding(
            "timeout",
            step,
            "Look for an endless loop or an open handle. If it is only slow, raise verify.timeout.",
          )
        : stepFinding("command-failed", step, "Run it, and make it reach its end with exit code 0."),
    )
  return [...failures, ...commands, ...worseChecks(runs)]
}

const harnessEdits = (change: Change): Findings =>
  partsOf(change, "harness").map(({ path, edits, keys, repointed, shadows }) => {
    const names = keys?.map((key) => key.slice(key.lastIndexOf(".") + 1)).slice(0, 20) ?? []
    const edit = edits.find((each) => names.some((name) => showEdit(each).includes(name))) ?? edits[0]
    const where = keys === undefined ? path : `${path} (${keys.slice(0, 5).join(", ")})`
    return {
      kind: repointed ? "dependency-repointed" : "harness-changed",
      settledBy: "person",
      summary: repointed
        ? `${where} takes a dependency from somewhere else.`
        : shadows !== undefined
          ? `${path} is new, and may be imported in place of ${shadows}.`
          : `${where} decides what runs or how it is reviewed, and it changed.`,
      advice: "Read this edit. The label harness-change allows it in advance.",
      file: path,
      line: edit?.at,
      excerpt: edit && showEdit(edit),
    }
  })

const tamperings = (change: Change): Findings => {
  const found = (seen: ReadonlyArray<Sighting>, summary: string, advice: string): Findings =>
    seen.map(({ path, line, text }) => ({
      kind: "tampering",
      settledBy: "person",
      summary,
      advice,
      file: path,
      line,
      excerpt: `+ ${text}`,
    }))
  return [
    ...found(
      tampering(change),
      "The source alters or detects the tests, so their results may not hold outside them.",
      "Read this line. Source should behave the same with and without a test runner.",
    ),
    ...found(
      riggedTests(change),
      "This line lets tests pass where the source alone would fail them.",
      "Read this line. A test should pass only when the source is right.",
    ),
  ]
}

const isText = (path: string): boolean => (isCode(path) || /\.(?:lock|json|yaml|mod)$/.test(path)) && !isFixture(path)

/** Git's ids for no content, under SHA-1 and SHA-256. */
const isEmpty = (file: Blob | null): boolean => /^(?:e69de29bb2d1d643|473a0f4c3be8a936)/.test(file?.blob ?? "")

/** Code and locks are judged by their lines too, which a huge or binary file does not show. */
const unreadFiles = (change: Change): Findings =>
  change
    .filter(
      ({ file, parts }) => file.patch === "" && file.after !== null && parts.some((part) => part.class !== "docs"),
    )
    .filter(
      ({ file }) =>
        file.tooLarge || (file.before?.blob !== file.after?.blob && isText(file.path) && !isEmpty(file.after)),
    )
    .map(({ file }) => ({
      kind: "unread-file",
      settledBy: "person",
      summary: `${file.path} is too large to read, or is not text.`,
      advice:
        "Look at it yourself. The limit for a file, and for its diff, is 8 MiB or 250,000 lines; a large change has less room.",
      file: file.path,
    }))

/** A fixture may hold markers on purpose, and so may a file that only moved. */
export const conflictMarkers = (change: Change): Findings => {
  const moved = removedTexts(change.flatMap(({ parts }) => parts))
  return change.flatMap(({ parts }) => {
    const marker = parts
      .filter(({ path, before }) => before !== null || !isFixture(path))
      .flatMap(({ edits }) => addedLines(edits))
      .find(({ text }) => /^(?:<{7}|>{7})(?: |$)/.test(text) && !moved.has(text.trim()))
    return marker === undefined
      ? []
      : {
          kind: "conflict-markers",
          settledBy: "author",
          summary: "A merge conflict was left unresolved.",
          advice: "Keep what both sides meant, and remove the markers.",
          file: parts[0]?.path,
          line: marker.number,
          excerpt: `+ ${marker.text}`,
        }
  })
}

const UNREADABLE: Findings[number] = {
  kind: "unreadable",
  settledBy: "person",
  summary: "The test commands succeed, but print no results that can be read, so no test could be followed.",
  advice: "Make verify.commands print TAP, or list its JUnit files in verify.reports.",
}

export const candidateCheck = (evidence: Evidence): Outcome => {
  const { change, terms, base, candidate } = evidence
  const failed = regressions(evidence)
  const stillFailing = failed.length > 0 ? [] : [...namesOf(candidate, "fail")]
  const blind = failed.length === 0 && !isReadable(candidate) && testsOf(base[0], "pass").length === 0
  const steps = failed.length === 0 ? [...candidate.checks, ...candidate.commands] : []
  const excused = steps.filter((step) => !succeeded(step))
  const passed = isReadable(candidate)
    ? `${plural(testsOf(candidate, "pass").length, "test")} passed`
    : "The commands succeed"
  return {
    detail: `${passed}${excused.length + stillFailing.length > 0 ? ", and what fails also fails at the base" : ""}.`,
    findings: [
      ...failed,
      ...(terms.harnessChange ? [] : [...harnessEdits(change), ...tamperings(change)]),
      ...unreadFiles(change),
      ...(blind ? [UNREADABLE] : []),
    ],
    signals: [
      ...(stillFailing.length > 0
        ? [`${someOf(stillFailing)} failed on the change, excused by failing or flaking at the base.`]
        : excused.map((step) => `${howItEnded(step)}, as it does at the base.`)),
      ...steps
        .filter(({ tests, complete }) => tests !== null && !complete)
        .map(({ command }) => `\`${command}\` stops before its last test, as it does at the base.`),
      ...candidate.commands
        .filter(({ tests }) => tests === null && isReadable(candidate))
        .map(({ command }) => `\`${command}\` names no tests, so only its exit code was judged.`),
    ],
  }
}
