import { randomUUID } from "node:crypto"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { Order } from "../../domain/dispatch.ts"
import { classifierFor } from "../../domain/learning/classes.ts"
import type { Mark } from "../../domain/learning/exam.ts"
import { plural } from "../../domain/text.ts"
import { runBaseline } from "../../pipeline/gate/baseline.ts"
import { gradeHidden, hiddenTests } from "../../pipeline/gate/hidden-tests.ts"
import type { Runs } from "../../pipeline/gate/runner.ts"
import type { Agents } from "../../services/agents.ts"
import { type BadInput, Unavailable } from "../../services/errors.ts"
import { Examiner, type History, type Sitting } from "../../services/examiner.ts"
import { Git } from "../../services/git.ts"
import { Project } from "../../services/project.ts"
import { Repository } from "../../services/repository.ts"
import { Sandbox } from "../../services/sandbox.ts"
import { Workspaces } from "../../services/workspaces.ts"
import type { Base } from "../base.ts"
import { briefAndRun, recordRun } from "../dispatchers/local.ts"
import { setUp } from "../dispatchers/setup.ts"
import { isTooLarge } from "../dispatchers/uncaptured.ts"
import { mineHistory } from "./history.ts"
import { sealedWorkspace } from "./sealed.ts"

type Needs = Base | Runs | Agents | Repository | Sandbox

/** Tests that do not run would pass for a history with no tasks, so the tip's are run first. */
const history = (depth: number): Effect.Effect<History, BadInput | Unavailable, Needs> =>
  Effect.gen(function* () {
    const { verify } = (yield* Project).config
    const tip = yield* (yield* Repository).tip
    const { read, commits } = yield* mineHistory(tip.commit, depth, classifierFor(verify.classes))
    if (commits.length === 0) return { read, commits }
    yield* (yield* Sandbox).check
    const { state, summary, failures } = yield* runBaseline(tip.commit, verify)
    if (state === "unrunnable" || state === "unreadable") {
      const [first] = failures
      return yield* new Unavailable({
        service: "exam",
        problem: [`An exam needs the tests of ${tip.branch} to run. ${summary}`, first?.summary, first?.excerpt]
          .filter(Boolean)
          .join("\n"),
        fix: "Mend them, or the `verify` settings in .school/config.yaml, and run the command again.",
      })
    }
    return { read, commits: commits.map(({ commit, base, title, body }) => ({ commit, base, title, body })) }
  })

const orderFor = ({ task: { base }, agent, ...briefing }: Sitting): Order => ({
  ...briefing,
  dispatch: {
    id: `exam-${randomUUID()}`,
    dispatcher: "local",
    agent,
    cycle: "exam",
    crew_id: null,
    base_ref: base,
    base,
    start: base,
    parents: [base],
  },
  deliverable: "change",
  attempt: 1,
  feedback: [],
  earlierReport: null,
  commitMessage: "Answer an exam task",
})

const sit = (sitting: Sitting): Effect.Effect<Mark, Unavailable, Needs | Scope.Scope> =>
  Effect.gen(function* () {
    const { commit, base } = sitting.task
    const { verify } = (yield* Project).config
    const git = yield* Git
    // Worked out again here, before the agent is paid: on this machine the true fix may not pass at all.
    const hidden = yield* hiddenTests(base, commit, verify)
    if (hidden === null) {
      return yield* new Unavailable({
        service: "exam",
        problem: `No test of task ${commit.slice(0, 7)} fails before its commit and passes after it here, so it cannot be graded.`,
        fix: "Check the tests with `school verify`, or drop such tasks with `school exam build --recheck`.",
      })
    }
    const order = orderFor(sitting)
    const workspace = yield* sealedWorkspace(base)
    const run = yield* briefAndRun(order, workspace, yield* setUp(base, workspace))
    const { ending, note, usage, retry_at } = yield* recordRun(order, run)
    if (ending === "outage" || ending === "interrupted" || ending === "spawn_failure") {
      return yield* new Unavailable({
        service: sitting.agent,
        problem: `${sitting.agent} could not run: ${note}`,
        fix: "The marks so far are kept. Run the command again to go on.",
        retryAt: retry_at,
      })
    }
    const failed = (reason: string): Mark => ({ commit, passed: false, reason, usage })
    if (ending !== "done") return failed(`the agent ended with "${ending}"`)
    const ref = `refs/school/exam/${order.dispatch.id}`
    yield* Effect.addFinalizer(() => Effect.ignore(git.run(["update-ref", "-d", ref])))
    const capture = { path: workspace.path, start: base, base, parents: [base], message: order.commitMessage, ref }
    const attempt = yield* Effect.catchIf((yield* Workspaces).capture(capture), isTooLarge, Effect.succeed)
    if (attempt instanceof Unavailable) return failed("the change is too large for a commit")
    if (attempt === null) return failed("nothing was changed")
    const { solved, failing } = yield* gradeHidden(hidden, attempt, verify)
    return solved
      ? { commit, passed: true, reason: "", usage }
      : failed(`${plural(failing.length, "hidden test")} did not pass`)
  })

export const ExaminerLive: Layer.Layer<Examiner, never, Needs> = Layer.effect(
  Examiner,
  Effect.gen(function* () {
    const provided = Effect.provide(yield* Effect.context<Needs>())
    const { verify } = (yield* Project).config
    const { check } = yield* Sandbox
    return {
      history: (depth) => provided(history(depth)),
      examine: ({ base, commit }) =>
        Effect.zipRight(check, hiddenTests(base, commit, verify)).pipe(
          Effect.map((hidden) => hidden?.failToPass.length ?? 0),
          provided,
        ),
      sit: (sitting) => provided(Effect.scoped(Effect.zipRight(check, sit(sitting)))),
    }
  }),
)
