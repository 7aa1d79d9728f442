import * as S from "effect/Schema"

const Test = S.Struct({
  name: S.String,
  status: S.Literal("pass", "fail", "skip"),
  file: S.optional(S.String),
  line: S.optional(S.Number),
  message: S.optional(S.String),
  wholeFile: S.optional(S.Boolean),
})
export type Test = typeof Test.Type

const Step = S.Struct({
  command: S.String,
  code: S.NullOr(S.Number),
  timedOut: S.Boolean,
  tests: S.NullOr(S.Array(Test)),
  complete: S.Boolean,
  overflowed: S.optional(S.Boolean),
  narrowed: S.optional(S.Boolean),
  output: S.String,
  lines: S.optional(S.Number),
  ms: S.Number,
})
export type Step = typeof Step.Type

/** What happened in one clean checkout. */
export const Run = S.Struct({
  /** The step that failed before any test could start. */
  broken: S.NullOr(S.Struct({ stage: S.Literal("setup", "build"), step: Step })),
  checks: S.Array(Step),
  commands: S.Array(Step),
  /** The test files that were written to while the tests ran. */
  rewrote: S.optional(S.Array(S.String)),
})
export type Run = typeof Run.Type

export const succeeded = (step: Step): boolean => step.code === 0 && !step.timedOut

export const testsOf = (run: Run, status?: Test["status"]): ReadonlyArray<Test> =>
  run.commands.flatMap(({ tests }) => tests?.filter((test) => status === undefined || test.status === status) ?? [])

export const namesOf = (run: Run, status?: Test["status"]): ReadonlySet<string> =>
  new Set(testsOf(run, status).map(({ name }) => name))

export const isReadable = (run: Run): boolean => run.commands.some(({ tests }) => tests !== null)

/** A test that reports a failure has failed, whatever the exit code. */
export const isGreen = (run: Run): boolean =>
  run.broken === null && run.commands.every(succeeded) && testsOf(run, "fail").length === 0

/** It failed in a way that no named test explains. */
export const endedBadly = (step: Step): boolean =>
  step.timedOut ||
  (step.tests !== null && !step.complete) ||
  (step.code !== 0 && !step.tests?.some(({ status }) => status === "fail"))

const stepsOf = (run: Run): ReadonlyArray<Step> => [
  ...run.checks,
  ...run.commands,
  ...(run.broken ? [run.broken.step] : []),
]

export const timedOut = (run: Run): boolean => stepsOf(run).some((step) => step.timedOut)

/** No code at all, and a shell's codes for SIGKILL and SIGTERM. */
const KILLED = new Set([null, 137, 143])

/** A timeout, a kill or a failed setup may be the machine's or the network's doing, so it is tried again next time. */
export const isLasting = (run: Run): boolean =>
  run.broken?.stage !== "setup" && !timedOut(run) && !stepsOf(run).some(({ code }) => KILLED.has(code))

/** It failed before any test began. At the base, that is likely to be for want of something on this machine. */
export const neverStarted = (run: Run): boolean => !isGreen(run) && testsOf(run).every(({ wholeFile }) => wholeFile)

/** The step that best explains why a run is not green. */
export const failedStep = (run: Run): Step | undefined =>
  run.broken?.step ?? run.commands.find((step) => !succeeded(step))

export const placeOfTest = ({ name, file }: Test): string => `${file}\0${name}`

const cancel = (
  from: ReadonlyArray<Test>,
  by: ReadonlyArray<Test>,
  key: (test: Test) => string,
): ReadonlyArray<Test> => {
  if (from.length === 0 || by.length === 0) return from
  const left = new Map<string, number>()
  for (const test of by) left.set(key(test), (left.get(key(test)) ?? 0) + 1)
  return from.filter((test) => {
    const count = left.get(key(test)) ?? 0
    if (count > 0) left.set(key(test), count - 1)
    return count === 0
  })
}

/** The tests of `all` that are left when each of `taken` cancels one of its name. Names need not be unique. */
export const without = (all: ReadonlyArray<Test>, taken: ReadonlyArray<Test>): ReadonlyArray<Test> => {
  const byName = ({ name }: Test): string => name
  const left = cancel(all, taken, byName)
  if (left.length === 0 || left.length === all.length) return left
  // Namesakes in the same file go first, so that what is left points at the right file.
  const names = new Set(left.map(byName))
  const [ours = [], theirs = []] = [all, taken].map((tests) => tests.filter(({ name }) => names.has(name)))
  return cancel(cancel(ours, theirs, placeOfTest), cancel(theirs, ours, placeOfTest), byName)
}
