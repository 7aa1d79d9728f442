import * as Effect from "effect/Effect"
import * as S from "effect/Schema"
import type { Usage } from "../../domain/evidence.ts"
import { dayOf, type RouteSummary } from "../../domain/route/summary.ts"
import { Documents } from "../../services/journal.ts"
import { nowIso } from "../now.ts"
import type { Trouble } from "./records.ts"

const SPENT = "exam/spent.json"

const isSpent = S.is(S.Record({ key: S.String, value: S.Struct({ usd: S.Number, ms: S.Number }) }))

/** What exams and trials have taken from the day's budget, in the shape of a route's spending. */
export const examSpending: Effect.Effect<Pick<RouteSummary, "spent">, Trouble, Documents> = Effect.map(
  Effect.flatMap(Documents, (documents) => documents.get(SPENT)),
  (stored) => ({ spent: isSpent(stored) ? stored : {} }),
)

/** Only the holder of the exams' lease calls it, one run at a time. */
export const chargeToday = ({ usd, ms }: Usage): Effect.Effect<void, Trouble, Documents> =>
  Effect.gen(function* () {
    const day = dayOf(yield* nowIso)
    const before = (yield* examSpending).spent[day] ?? { usd: 0, ms: 0 }
    yield* (yield* Documents).put(SPENT, { [day]: { usd: before.usd + (usd ?? 0), ms: before.ms + ms } })
  })
