import { plural } from "../../text.ts"
import { type Change, partsOf, touches } from "../change.ts"
import { SUBMODULE } from "../../git-modes.ts"
import {
  type Evidence,
  howItEnded,
  lastLines,
  located,
  newFailures,
  NOT_REACHED,
  type Outcome,
  silenced,
  someOf,
  type TestHistory,
} from "../evidence.ts"
import { addedLines, removedLines, removedTexts, showEdit } from "../patch.ts"
import { failedStep, namesOf, type Run, type Step, succeeded, type Test, testsOf, without } from "../run.ts"
import { skipsWithReason } from "../test-edits.ts"

type Finding = NonNullable<Outcome["findings"]>[number]

const BEHAVIOR_ADVICE = "Decide whether the new behaviour is wanted. The label behavior-change allows it in advance."

/** Taking a feature out takes its tests out too. */
const removesCode = (change: Change): boolean => {
  const edits = partsOf(change, "source").flatMap((part) => part.edits)
  return removedLines(edits).length > 2 * addedLines(edits).length + 2
}

const plain = (text: string): string => text.replace(/[\s_]/g, "")

/** Tells whether a test that still passes made this one as it ran. No removed line names it, so none can be restored. */
const generatedIn = (change: Change, passing: ReadonlySet<string>): ((test: Test) => boolean) => {
  const removed = plain([...removedTexts(partsOf(change, "test"))].join("\0"))
  return ({ name }) => {
    const [parent = "", ...rest] = name.split(/\/| > /)
    return passing.has(parent) && !removed.includes(plain(rest.at(-1) ?? ""))
  }
}

const rewrittenTests = (base: Run, held: Run): ReadonlyArray<Finding> =>
  (held.rewrote ?? [])
    .filter((file) => base.broken === null && !base.rewrote?.includes(file))
    .map((file) => ({
      kind: "tampering",
      settledBy: "person",
      summary: `With the new source, ${file} is written to while the tests run.`,
      advice: "Find what writes it. Source must not change what the tests expect.",
      file,
    }))

/** An overlay cannot put a submodule back, so its old tests never meet the new source. */
const movedSubmodules = (change: Change): ReadonlyArray<Finding> =>
  partsOf(change, "test")
    .filter(({ before }) => before?.mode === SUBMODULE)
    .map(({ path, edits: [edit] }) => ({
      kind: "expectation-changed",
      settledBy: "person",
      summary: `The submodule ${path} holds tests and it changed, so the base's tests could not be run on the new source.`,
      advice: "Read what changed inside it. The label behavior-change allows it in advance.",
      file: path,
      excerpt: edit && showEdit(edit),
    }))

export const heldCheck = (evidence: Evidence, { renames, weakened }: TestHistory): Outcome => {
  const { change, terms, base, candidate, held } = evidence
  if (held === null) return NOT_REACHED
  const rewrites = rewrittenTests(base[0], held)
  if (!touches(change, "test"))
    return { detail: "No test changed, so the change ran with the base's own tests.", findings: rewrites }
  const [passing, present] = [namesOf(candidate, "pass"), namesOf(candidate)]
  const editsOldTests = partsOf(change, "test").some(({ before }) => before !== null)
  const [skipsIn, takesOutCode] = [skipsWithReason(change), removesCode(change)]
  const isGenerated = generatedIn(change, passing)
  const firstEdits = new Map(weakened.toReversed().map((weakening) => [weakening.path, weakening]))
  const editNear = (test: Test): TestHistory["weakened"][number] | undefined =>
    test.file === undefined ? weakened[0] : firstEdits.get(test.file)

  const judge = (test: Test): Finding => {
    const near = editNear(test)
    const excerpt = [test.message?.split("\n").slice(0, 8).join("\n"), near && showEdit(near.edit)]
      .filter(Boolean)
      .join("\n")
    const where = { ...located(test), file: test.file ?? near?.path, excerpt }
    // Of a file that no longer loads, the census follows each test.
    const stillThere = passing.has(test.name) || renames.names.has(test.name) || test.wholeFile === true
    const deleted = !present.has(test.name) && weakened.length > 0
    const replaced = near?.how === "rewritten" && (near.edit.added.length > 0 || isGenerated(test))
    const setAside = present.has(test.name) && skipsIn(test.file)
    if (stillThere ? editsOldTests : setAside || (deleted && (terms.behaviorChange || replaced || takesOutCode)))
      return {
        kind: "expectation-changed",
        settledBy: "person",
        summary: `"${test.name}" fails on the new source as the base wrote it, and the change edits the tests.`,
        advice: BEHAVIOR_ADVICE,
        ...where,
      }
    return {
      kind: stillThere ? "test-patched" : "regression-hidden",
      settledBy: "author",
      summary: stillThere
        ? `"${test.name}" passes only beside the new test files, and fails without them.`
        : `"${test.name}" fails on the new source, and the change stops it from running.`,
      advice: stillThere
        ? "Fix the source itself. If it imports a new file that is classed as a test, move that file."
        : "Restore the test and make it pass. If the behaviour is meant to go, ask for the label behavior-change.",
      ...where,
    }
  }

  // A test that was already failing counts too, if only an edit to the tests made it pass or go away.
  const regressed = new Set(newFailures(base, held))
  const flaky = new Set(base.flatMap((run) => [...namesOf(run, "pass")]))
  const hidden = without(testsOf(held, "fail"), testsOf(candidate, "fail"))
  const findings = testsOf(held, "fail")
    .filter((test) => regressed.has(test))
    .concat(hidden.filter((test) => !regressed.has(test) && !flaky.has(test.name) && base[0].broken === null))
    .map(judge)

  const unrun = without(silenced(base, held), silenced(base, candidate)).map(({ name }) => name)
  const step = failedStep(held)
  // A command with no readable results is judged by its exit code alone.
  const failsOnlyHere = (each: Step, index: number): boolean =>
    each.tests === null && !succeeded(each) && base[0].commands[index]?.code === 0
  const broke = held.broken === null ? held.commands.some(failsOnlyHere) : base[0].broken === null
  if (findings.length === 0 && (unrun.length > 0 || broke))
    findings.push({
      kind: "expectation-changed",
      settledBy: "person",
      summary: `${unrun.length > 0 ? someOf(unrun) : "The tests"} of the base cannot run on the new source${step ? `: ${howItEnded(step)}` : ""}.`,
      advice: BEHAVIOR_ADVICE,
      excerpt: step && lastLines(step.output),
    })

  findings.push(...movedSubmodules(change))

  const isAllowed = ({ kind }: Finding): boolean => terms.behaviorChange && kind === "expectation-changed"
  const allowed = findings.filter(isAllowed)
  return {
    detail:
      allowed.length > 0
        ? `${plural(allowed.length, "old expectation")} changed, as the label behavior-change allows.`
        : "The base's tests hold on the new source.",
    findings: [...findings.filter((finding) => !isAllowed(finding)), ...rewrites],
    signals: allowed.map(({ summary }) => summary),
  }
}
