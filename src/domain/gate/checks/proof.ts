import { type Change, isInert, partsOf, touches, touchesCode } from "../change.ts"
import { type Evidence, NOT_REACHED, type Outcome, someOf, type Terms, UNREAD } from "../evidence.ts"
import { endedBadly, isReadable, namesOf, type Run, type Test, testsOf } from "../run.ts"
import { addsOnlyConstants, checksOnlyMarkers, testsUseChance } from "../signals.ts"

export const needsProof = (change: Change, terms: Terms): boolean =>
  terms.fixesBug || (touches(change, "source") && !terms.refactor)

/** The tests that fail in one run of the base and not in another. */
const flakyAt = (base: Evidence["base"]): ReadonlySet<string> => {
  const failing = base.map((run) => namesOf(run, "fail"))
  return new Set(failing.flatMap((names) => [...names].filter((name) => !failing.every((each) => each.has(name)))))
}

/** Whether tests are missing from a run because something did not load, that does load with the change. */
const stoppedShort = (run: Run, candidate: Run, stillFailing: ReadonlySet<string>): boolean =>
  run.broken?.stage === "build" ||
  run.commands.some(
    (step, index) => endedBadly(step) && !candidate.commands.slice(index, index + 1).some(endedBadly),
  ) ||
  testsOf(run, "fail").some(({ name, wholeFile }) => wholeFile && !stillFailing.has(name))

/** The tests that pass on the change and do not on the base's source. Those that fail there by name come first. */
export const provingTests = ({ change, base, candidate, before, control }: Evidence): ReadonlyArray<Test> => {
  if (before === null || before.length === 0) return []
  const stillFailing = new Set([...namesOf(candidate, "fail"), ...(control ? namesOf(control, "fail") : [])])
  const confirmed = namesOf(control ?? candidate, "pass")
  const passedAtBase = namesOf(base[0], "pass")
  const flaky = flakyAt(base)
  const changedTests = new Set(partsOf(change, "test").map(({ path }) => path))
  // The tests inside a new source file cannot exist without it.
  const bornWithSource = partsOf(change, "source").some(
    ({ path, before: was }) => was === null && changedTests.has(path),
  )
  const failsIn = (run: Run): ((test: Test) => boolean) => {
    const [failing, present] = [namesOf(run, "fail"), namesOf(run)]
    const stopped = stoppedShort(run, candidate, stillFailing) || (bornWithSource && run.broken === null)
    // An old test that merely did not start, because its neighbour does not compile, shows nothing.
    const isNew = ({ name, file }: Test): boolean => !passedAtBase.has(name) || changedTests.has(file ?? "")
    return (test) => failing.has(test.name) || (stopped && !present.has(test.name) && isNew(test))
  }
  const fails = before.map(failsIn)
  const named = new Set(before.flatMap((run) => [...namesOf(run, "fail")]))
  return testsOf(candidate, "pass")
    .filter(({ name }) => confirmed.has(name) && !stillFailing.has(name) && !flaky.has(name))
    .filter((test) => fails.every((failsThere) => failsThere(test)))
    .sort((a, b) => Number(named.has(b.name)) - Number(named.has(a.name)))
}

/** Whether the proof rests on old tests alone, in files that did not change: they may just have flaked. */
export const restsOnUntouchedTests = (evidence: Evidence): boolean => {
  const passedAtBase = namesOf(evidence.base[0], "pass")
  const changed = new Set(evidence.change.map(({ file }) => file.path))
  return provingTests(evidence).every(
    ({ name, file }) => passedAtBase.has(name) && file !== undefined && !changed.has(file),
  )
}

const unproven = (summary: string, { candidate }: Evidence): Outcome => {
  const failing = [...namesOf(candidate, "fail")]
  const hint = failing.length > 0 ? ` If the change is meant to fix ${someOf(failing)}, it does not yet.` : ""
  return {
    detail: summary,
    findings: [
      {
        kind: "unproven",
        settledBy: "person",
        summary,
        advice: `Add a test of the behaviour that fails without the change and passes with it.${hint} If no behaviour changes, the label refactor says so.`,
      },
    ],
  }
}

export const proofCheck = (evidence: Evidence): Outcome => {
  const { change, terms, candidate, before } = evidence
  if (!needsProof(change, terms)) {
    const why = touches(change, "source") ? "a refactor" : "a change that leaves the source alone"
    return { status: "not_applicable", detail: `None is needed for ${why}.` }
  }
  if (before === null) return NOT_REACHED
  if (!isReadable(candidate) && touchesCode(change)) return UNREAD
  const names = [...new Set(provingTests(evidence).map(({ name }) => name))]
  if (names.length === 0)
    return unproven(
      touches(change, "test")
        ? "No test shows what the change does: the changed tests pass without it too."
        : "No test shows what the change does: none fails without it and passes with it.",
      evidence,
    )
  const source = partsOf(change, "source")
  const failedAtBase = namesOf(evidence.base[0], "fail")
  const mendsOldTest = names.some((name) => failedAtBase.has(name))
  const onlyAbsent = !before.some((run) => namesOf(run, "fail").has(names[0] ?? ""))
  const doesNothing = source.length > 0 && (source.every(isInert) || (onlyAbsent && addsOnlyConstants(change)))
  if (doesNothing || (!mendsOldTest && checksOnlyMarkers(change))) {
    const summary = `${someOf(names)} only checks for a marker: that a name or some text exists, not what the code does.`
    return { ...unproven(summary, evidence), signals: [summary] }
  }
  return {
    detail: `${someOf(names)} ${onlyAbsent ? "cannot run" : "failed"} without the change, and passed with it.`,
    signals: [
      ...(onlyAbsent
        ? [`${someOf(names)} does not load on the base's source. Check that it tests behaviour, not just a new name.`]
        : []),
      ...(testsUseChance(change) ? ["The new tests use chance or the clock, so their proof may be luck."] : []),
    ],
  }
}
