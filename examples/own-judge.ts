// Runs one cycle with one service swapped: the configured judges still review, but a large change never passes.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Judges, liveLayer, NoProgress, Repository, runCycle } from "school-core"
import { NO_USAGE, viewOf } from "school-core/domain"

const MOST_FILES = 10

const StricterJudges = Layer.effect(
  Judges,
  Effect.gen(function* () {
    const usual = yield* Judges
    const repository = yield* Repository
    return {
      review: (role, submission) =>
        Effect.gen(function* () {
          const files = submission.commit === null ? [] : yield* repository.changes(submission.base, submission.commit)
          if (files.length <= MOST_FILES) return yield* usual.review(role, submission)
          const finding = {
            severity: "HIGH" as const,
            class: "scope",
            file: null,
            summary: `It touches over ${MOST_FILES} files.`,
          }
          return { verdict: "FAIL" as const, score: 0, findings: [finding], reason: "", usage: NO_USAGE }
        }),
    }
  }),
)

const { routes } = await runCycle().pipe(
  Effect.provide(StricterJudges),
  Effect.provide([liveLayer(), NoProgress]),
  Effect.runPromise,
)
for (const { issue, state, envelope } of routes.map(viewOf)) console.log(issue, state, envelope.judgment.cto_verdict)
