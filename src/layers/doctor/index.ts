import * as Effect from "effect/Effect"
import type { Live } from "../live.ts"
import { checkAgents } from "./agents.ts"
import type { Check } from "./check.ts"
import { checkCrews, checkEntire, checkGate, checkGit, checkSandbox, checkTracker } from "./tools.ts"

/** All that a cycle needs. One check's trouble never hides another's. */
export const examine = (strict: boolean): Effect.Effect<ReadonlyArray<Check>, never, Live> =>
  Effect.all([checkGit, checkSandbox, checkTracker, checkGate(strict), checkAgents, checkCrews, checkEntire]).pipe(
    Effect.map((checks) => checks.flat()),
  )
