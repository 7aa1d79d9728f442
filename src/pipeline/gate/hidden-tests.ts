import * as Effect from "effect/Effect"
import type { VerifyConfig } from "../../domain/config/schema.ts"
import { overlayTaking, partsOf, touches } from "../../domain/gate/change.ts"
import { namesOf, type Run } from "../../domain/gate/run.ts"
import { Unavailable } from "../../services/errors.ts"
import { Toolchain } from "../../services/toolchain.ts"
import { readChange } from "./change.ts"
import { runnerFor, type Runs } from "./runner.ts"

/** The tests with which a real commit grades any other attempt at the same task. */
export interface HiddenTests {
  readonly base: string
  readonly commit: string
  readonly failToPass: ReadonlyArray<string>
  readonly passToPass: ReadonlyArray<string>
  /** The test files that the commit changed. */
  readonly files: ReadonlyArray<string>
}

export interface Grade {
  readonly solved: boolean
  readonly failing: ReadonlyArray<string>
}

type Grading<A> = Effect.Effect<A, Unavailable, Runs>

const passing = (run: Run): ReadonlySet<string> => {
  const failing = namesOf(run, "fail")
  return new Set([...namesOf(run, "pass")].filter((name) => !failing.has(name)))
}

/** What passes when `attempt`'s source is put under `commit`'s tests, dependencies and harness. */
const passingWith = (
  base: string,
  commit: string,
  attempt: string,
  settings: VerifyConfig,
): Grading<ReadonlySet<string>> =>
  Effect.gen(function* () {
    const plan = yield* (yield* Toolchain).plan(base, settings)
    const overlay = overlayTaking(yield* readChange(commit, attempt, settings), new Set(["source"]))
    return passing(yield* runnerFor(plan)({ commit: attempt, overlay }))
  }).pipe(
    Effect.catchTag(
      "ShellUnavailable",
      ({ reason }) => new Unavailable({ service: "nix", problem: reason, fix: "Run `school doctor`." }),
    ),
  )

/** Null unless the commit changes source, and some named test fails before it and passes after it. */
export const hiddenTests = (base: string, commit: string, settings: VerifyConfig): Grading<HiddenTests | null> =>
  Effect.gen(function* () {
    const change = yield* readChange(base, commit, settings)
    if (!touches(change, "source")) return null
    const after = [...(yield* passingWith(base, commit, commit, settings))]
    if (after.length === 0) return null
    const before = yield* passingWith(base, commit, base, settings)
    const failToPass = after.filter((name) => !before.has(name))
    const passToPass = after.filter((name) => before.has(name))
    const files = partsOf(change, "test").map(({ path }) => path)
    return failToPass.length === 0 ? null : { base, commit, failToPass, passToPass, files }
  })

export const gradeHidden = (hidden: HiddenTests, attempt: string, settings: VerifyConfig): Grading<Grade> =>
  Effect.map(passingWith(hidden.base, hidden.commit, attempt, settings), (passed) => {
    const failing = [...hidden.failToPass, ...hidden.passToPass].filter((name) => !passed.has(name))
    return { solved: failing.length === 0, failing }
  })
