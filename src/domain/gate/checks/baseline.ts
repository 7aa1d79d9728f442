import { plural } from "../../text.ts"
import { type Evidence, howItEnded, type Outcome, someOf, steadyPasses } from "../evidence.ts"
import { failedStep, isGreen, isReadable, namesOf, type Run, testsOf } from "../run.ts"

/** Why these runs cannot be compared, if one reported too much: a failure may be among what was not read. */
export const whyTooMany = (runs: ReadonlyArray<Run | null>): string | null => {
  const step = runs.flatMap((run) => run?.commands ?? []).find(({ overflowed }) => overflowed)
  return step === undefined
    ? null
    : `\`${step.command}\` reports more than can be read: the limits are 100,000 tests and 8 MiB of report files. Split it into several under verify.commands.`
}

/** Why nothing can be learned from the runs, if that is so. */
export const whyUnrunnable = (base: Run, candidate: Run): string | null => {
  const late = candidate.commands.find((step, index) => step.timedOut && base.commands[index]?.timedOut)
  if (late !== undefined) return `${howItEnded(late)} at the base and on the change. Raise verify.timeout.`
  if (testsOf(base, "pass").length + testsOf(candidate, "pass").length > 0) return null
  const step = failedStep(candidate)
  if (isGreen(base) && !isGreen(candidate)) return null
  if (isGreen(candidate)) return isReadable(candidate) ? "No test ran. Set verify.commands to run your tests." : null
  const setting = candidate.broken === null ? "commands" : candidate.broken.stage
  const cause = step === undefined ? "" : `: ${howItEnded(step)}`
  return `No test passes at the base or on the change${cause}. Mend the base, or set verify.${setting}.`
}

export const baselineCheck = ({ base }: Pick<Evidence, "base">): Outcome => {
  const [first] = base
  const failing = [...new Set(base.flatMap((run) => [...namesOf(run, "fail")]))]
  const passing = `${plural(steadyPasses(base).length, "test")} passed at the base`
  const step = failedStep(first)
  if (failing.length > 0) return { detail: `${passing}; ${someOf(failing)} failed or flaked there.` }
  if (step !== undefined) return { detail: `${passing}, where ${howItEnded(step)}.` }
  return { detail: isReadable(first) ? `${passing}.` : "The test commands succeed at the base." }
}
