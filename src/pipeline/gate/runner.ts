import * as Effect from "effect/Effect"
import type { Overlay } from "../../domain/gate/change.ts"
import { isTestPath } from "../../domain/gate/paths.ts"
import { isGreen, isLasting, neverStarted, type Run, type Step, succeeded, timedOut } from "../../domain/gate/run.ts"
import { bounded } from "../../domain/text.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"
import { Repository, type TrackedFile } from "../../services/repository.ts"
import { RunCache } from "../../services/run-cache.ts"
import { type CommandRun, Toolchain, type VerifyPlan } from "../../services/toolchain.ts"
import { Workspaces } from "../../services/workspaces.ts"

export type Runs = Toolchain | Workspaces | RunCache | Repository | Project

export interface Job {
  readonly commit: string
  readonly overlay?: Overlay
  /** Also run the linters and type checks. */
  readonly checks?: boolean
  /** Only these test files, where the runner allows. */
  readonly files?: ReadonlyArray<string> | undefined
  /** Sets a rerun apart from the run that it repeats. */
  readonly rerun?: number
  /** Picks out more results that are not to be kept. */
  readonly forgets?: (run: Run) => boolean
}

export type Runner = (job: Job) => Effect.Effect<Run, Unavailable, Runs>

const KEPT_MESSAGE = 2000
/** A line of a stack trace that is in the runner, not in the project. */
const FOREIGN_FRAME =
  /\n[^\n]*(?:node_modules\/|\bnode:)[^\s]+:\d+:\d+\)?(?=\n|$)|\n *(?:at )?(?:new Promise|Array\.\w+) \(<anonymous>\)/g

/** A step as it is kept: the same from any checkout, redacted and bounded. */
const keptStep = (step: CommandRun, folder: string, redact: (text: string) => string): Step => {
  const relative = (text: string): string => text.replaceAll(`file://${folder}/`, "").replaceAll(`${folder}/`, "")
  return {
    ...step,
    output: succeeded(step) && step.complete ? "" : redact(relative(step.output)),
    tests:
      step.tests?.map(({ name, status, file, line, message, wholeFile }) => ({
        name: relative(name),
        status,
        file,
        line,
        wholeFile,
        message:
          status === "fail" && message
            ? bounded(redact(relative(message).replace(FOREIGN_FRAME, "")), KEPT_MESSAGE)
            : undefined,
      })) ?? null,
  }
}

/** Every run against one base watches the same files. */
const testPaths = new WeakMap<ReadonlyArray<TrackedFile>, ReadonlyArray<string>>()

const testPathsIn = (files: ReadonlyArray<TrackedFile>): ReadonlyArray<string> => {
  const paths = testPaths.get(files) ?? files.map(({ path }) => path).filter(isTestPath)
  testPaths.set(files, paths)
  return paths
}

const perform = (plan: VerifyPlan, { commit, overlay, checks, files }: Job): Effect.Effect<Run, Unavailable, Runs> =>
  Effect.gen(function* () {
    const { redact } = yield* Project
    const workspaces = yield* Workspaces
    const workspace = yield* workspaces.acquire({ commit, purpose: "clean", overlay })
    const kept = (step: CommandRun): Step => keptStep(step, workspace.path, redact)
    const broken = (stage: "setup" | "build", step: CommandRun): Run => ({
      broken: { stage, step: kept(step) },
      checks: [],
      commands: [],
    })
    const prepared = yield* (yield* Toolchain)
      .prepare(plan, workspace)
      .pipe(Effect.catchTag("SetupFailed", Effect.succeed))
    if ("run" in prepared) return broken("setup", prepared.run)
    for (const line of plan.build) {
      const step = yield* prepared.shell(line)
      if (!succeeded(step)) return broken("build", step)
    }
    // Linters go first, so that no test can tidy the source for them.
    const linted = yield* Effect.forEach(checks ? plan.checks : [], prepared.shell)
    const watched = testPathsIn(yield* (yield* Repository).files(plan.base))
    const before = yield* workspaces.stamps(workspace, watched)
    const tested = yield* Effect.forEach(plan.commands, (line) => prepared.test(line, files))
    const after = yield* workspaces.stamps(workspace, watched)
    const rewrote = watched.filter((_, index) => before[index] !== after[index])
    return { broken: null, checks: linted.map(kept), commands: tested.map(kept), rewrote }
  }).pipe(Effect.scoped)

/** Runs each job in a clean checkout, unless its result is already known. */
export const runnerFor =
  (plan: VerifyPlan, fresh = false): Runner =>
  (job) =>
    Effect.gen(function* () {
      const context = yield* Effect.context<Runs>()
      const recipe = [plan.fingerprint, job.checks ? plan.checks : [], job.files, job.rerun]
      const keeps = (run: Run): boolean => isLasting(run) && !job.forgets?.(run)
      const key = { commit: job.commit, overlay: job.overlay ?? new Map(), recipe, fresh, keeps }
      return yield* (yield* RunCache).through(key, Effect.provide(perform(plan, job), context))
    })

/** The base's run. A red one is repeated, to tell what fails from what flakes. */
export const baseRuns = (
  run: Runner,
  commit: string,
): Effect.Effect<readonly [Run, ...ReadonlyArray<Run>], Unavailable, Runs> =>
  Effect.gen(function* () {
    const first = yield* run({ commit, checks: true, forgets: neverStarted })
    return isGreen(first) || first.broken !== null || timedOut(first)
      ? [first]
      : [first, yield* run({ commit, rerun: 1, forgets: neverStarted })]
  })
