import type { Change } from "./change.ts"
import type { GateCheck, GateFinding } from "./result.ts"
import { namesOf, placeOfTest, type Run, type Step, type Test, testsOf, without } from "./run.ts"
import { type Renames, renamesOf } from "./renames.ts"
import { type Weakening, weakenings } from "./test-edits.ts"

/** What the issue's labels and kind allow and ask. */
export interface Terms {
  readonly fixesBug: boolean
  readonly refactor: boolean
  readonly behaviorChange: boolean
  readonly harnessChange: boolean
}

export const termsOf = (labels: ReadonlyArray<string>, fixesBug: boolean): Terms => {
  const spelled = labels.map((label) => label.trim().toLowerCase().replace(/[\s_]/g, "-").replace("viour", "vior"))
  return {
    fixesBug: fixesBug || spelled.includes("bug"),
    refactor: spelled.includes("refactor"),
    behaviorChange: spelled.includes("behavior-change"),
    harnessChange: spelled.includes("harness-change"),
  }
}

/** All that the verdict rests on. Where two checkouts would be the same, they are the same run. */
export interface Evidence {
  readonly change: Change
  readonly terms: Terms
  /** The baseline, then its reruns. */
  readonly base: readonly [Run, ...ReadonlyArray<Run>]
  /** The change under the base's harness. */
  readonly candidate: Run
  /** The change's source with the base's tests. Null, like the next, if the candidate had already failed. */
  readonly held: Run | null
  /** The base's source with the change's tests: a proof must fail in each. */
  readonly before: ReadonlyArray<Run> | null
  /** The change again, narrowed as `before` was: a proof must pass here too. */
  readonly control: Run | null
}

/** One check's part of the verdict. Its findings, if any, decide its status. */
export interface Outcome {
  readonly status?: GateCheck["status"]
  readonly detail: string
  readonly findings?: ReadonlyArray<Omit<GateFinding, "check">>
  readonly signals?: ReadonlyArray<string>
}

export const NOT_REACHED: Outcome = { status: "skipped", detail: "Not run, since the change's own run failed." }

export const UNREAD: Outcome = { status: "unavailable", detail: "No named test can be read from the runner's output." }

/** The tests that passed in every run of the base. */
export const steadyPasses = ([first, ...reruns]: Evidence["base"]): ReadonlyArray<Test> =>
  reruns.reduce((steady, run) => without(steady, without(steady, testsOf(run, "pass"))), testsOf(first, "pass"))

/** A failure is excused only if that test fails or flakes at the base too. */
export const newFailures = (base: Evidence["base"], run: Run): ReadonlyArray<Test> => {
  const failures = testsOf(run, "fail")
  const known = base.reduce<ReadonlyArray<Test>>((all, each) => [...all, ...without(testsOf(each, "fail"), all)], [])
  if (failures.length === 0 || known.length === 0) return failures
  const failedThere = new Set(known.map(placeOfTest))
  const passedThere = new Set(testsOf(base[0], "pass").map(placeOfTest))
  // A namesake that fails in another file excuses nothing.
  const isOwn = (test: Test): boolean =>
    test.file !== undefined && passedThere.has(placeOfTest(test)) && !failedThere.has(placeOfTest(test))
  const others = failures.filter((test) => !isOwn(test))
  return [...failures.filter(isOwn), ...without(others, known)]
}

/** The tests that steadily passed at the base, and neither pass nor fail in this run. */
export const silenced = (base: Evidence["base"], run: Run): ReadonlyArray<Test> =>
  without(steadyPasses(base), [...testsOf(run, "pass"), ...testsOf(run, "fail")])

/** How the change treats the tests that the base had. */
export interface TestHistory {
  readonly renames: Renames
  readonly weakened: ReadonlyArray<Weakening>
}

export const testHistory = ({ change, base, candidate }: Evidence): TestHistory => {
  const [known, present] = [namesOf(base[0]), namesOf(candidate)]
  const renames = renamesOf(
    change,
    [...known].filter((name) => !present.has(name)),
    [...namesOf(candidate, "pass")].filter((name) => !known.has(name)),
  )
  return { renames, weakened: weakenings(change, renames) }
}

export const located = ({
  name,
  file,
  line,
  message,
}: Test): Pick<GateFinding, "test" | "file" | "line" | "excerpt"> => ({
  test: name,
  file,
  line,
  excerpt: message,
})

export const howItEnded = ({ command, code, timedOut }: Step): string =>
  `\`${command}\` ${timedOut ? "timed out" : code === null ? "was killed" : code === 0 ? "exited with 0 before all of its tests had run" : `exited with ${code}`}`

export const lastLines = (output: string): string => output.trimEnd().split("\n").slice(-20).join("\n").slice(-1400)

/** `"a"`, or `"a" and 2 more`. */
export const someOf = (names: ReadonlyArray<string>): string =>
  `"${names[0]}"${names.length > 1 ? ` and ${names.length - 1} more` : ""}`
