import * as Effect from "effect/Effect"
import type { VerifyConfig } from "../../domain/config/schema.ts"
import { whyTooMany } from "../../domain/gate/checks/baseline.ts"
import { howItEnded, lastLines, located } from "../../domain/gate/evidence.ts"
import type { GateFinding } from "../../domain/gate/result.ts"
import { isReadable, type Run, succeeded, testsOf } from "../../domain/gate/run.ts"
import { storableFindings } from "../../domain/gate/verdict.ts"
import { plural } from "../../domain/text.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"
import { Toolchain } from "../../services/toolchain.ts"
import { baseRuns, runnerFor, type Runs } from "./runner.ts"

export interface Baseline {
  readonly state: "green" | "red" | "unreadable" | "unrunnable"
  readonly summary: string
  readonly passed: number
  readonly failures: ReadonlyArray<GateFinding>
}

export const NO_COMMANDS = "No test command was found. Set verify.commands in .school/config.yaml."

/** All that fails in a run, with nothing to excuse it. */
export const failuresOf = (run: Run): ReadonlyArray<GateFinding> => {
  const common = { check: "baseline", settledBy: "author" } as const
  const unexplained = run.commands.filter(({ tests }) => !tests?.some(({ status }) => status === "fail"))
  return [
    ...testsOf(run, "fail").map((test) => ({
      ...common,
      kind: "test-failed",
      summary: `"${test.name}" fails.`,
      advice: "If it passes elsewhere, it may need verify.services, verify.env or verify.network.",
      ...located(test),
    })),
    ...[...(run.broken ? [run.broken.step] : []), ...run.checks, ...unexplained]
      .filter((step) => !succeeded(step))
      .map((step) => ({
        ...common,
        kind: "command-failed",
        summary: `${howItEnded(step)}.`,
        advice: "Mend it, or correct the command under verify in .school/config.yaml.",
        excerpt: lastLines(step.output),
      })),
  ]
}

const describe = (run: Run): Baseline => {
  const failures = failuresOf(run)
  const passed = testsOf(run, "pass").length
  const is = (state: Baseline["state"], summary: string): Baseline => ({ state, summary, passed, failures })
  if (!isReadable(run) && run.broken === null && run.commands.every(succeeded))
    return is(
      "unreadable",
      "The tests succeed but print no results that can be read. Print TAP, or set verify.reports.",
    )
  const tooMany = whyTooMany([run])
  if (passed === 0 || tooMany !== null)
    return is("unrunnable", tooMany ?? "No test passes, so changes cannot be verified yet.")
  return failures.length === 0
    ? is("green", `${plural(passed, "test")} passed.`)
    : is(
        "red",
        `${plural(passed, "test")} passed, with ${plural(failures.length, "failure")} that no change will be blamed for.`,
      )
}

/** Runs a commit's checks and tests as the gate would at the base, which leaves the result cached. */
export const runBaseline = (commit: string, settings: VerifyConfig): Effect.Effect<Baseline, Unavailable, Runs> => {
  const unrunnable = (summary: string): Baseline => ({ state: "unrunnable", summary, passed: 0, failures: [] })
  return Effect.gen(function* () {
    const plan = yield* (yield* Toolchain).plan(commit, settings)
    if (plan.commands.length === 0) return unrunnable(NO_COMMANDS)
    const baseline = describe((yield* baseRuns(runnerFor(plan), commit))[0])
    return { ...baseline, failures: storableFindings(baseline.failures, (yield* Project).redact) }
  }).pipe(Effect.catchTag("ShellUnavailable", ({ reason }) => Effect.succeed(unrunnable(reason))))
}
