import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as S from "effect/Schema"
import { runFile } from "../../domain/dispatch.ts"
import { addUsage, NO_USAGE, Review, Usage } from "../../domain/evidence.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import { writeWhole } from "../files.ts"

const Stored = S.parseJson(S.Struct({ answers: S.Record({ key: S.String, value: Review }), unbilled: Usage }))

/** What outlives a review that is cut short: the parts that were answered, and a cost that no journal has yet. */
export interface Notes {
  readonly answerTo: (key: string) => Review | undefined
  /** The cost so far of the call that is under way. */
  readonly spending: (usage: Usage) => void
  /** That call has ended. With a key, its answer is kept. */
  readonly answered: (review: Review, key: string | null) => void
  /** All that was spent since the last bill, which the caller journals. */
  readonly bill: () => Usage
}

/** A review of one part that ends quickly writes nothing. A note that cannot be written must not cost the review. */
export const notesOf = (dispatchId: string, role: string): Effect.Effect<Notes, Unavailable, LocalStore> =>
  Effect.gen(function* () {
    const store = yield* LocalStore
    const ref = runFile(dispatchId, `${role}-notes.json`)
    const text = yield* store.read(ref)
    const found = text === null ? null : Option.getOrNull(S.decodeOption(Stored)(text))
    const answers = { ...found?.answers }
    let unbilled = found?.unbilled ?? NO_USAGE
    let written = found !== null
    const save = (usage: Usage): void => {
      written = true
      Either.try(() => writeWhole(store.path(ref), JSON.stringify({ answers, unbilled: usage })))
    }
    return {
      answerTo: (key) => answers[key],
      spending: (usage) => save(addUsage(unbilled, usage)),
      answered: (review, key) => {
        unbilled = addUsage(unbilled, review.usage)
        if (key === null || review.verdict === "not_run") return
        answers[key] = review
        save(unbilled)
      },
      bill: () => {
        if (written) save(NO_USAGE)
        return unbilled
      },
    }
  })
