import * as Effect from "effect/Effect"
import { captureRef, type Dispatch } from "../../domain/dispatch.ts"
import { Gate } from "../../services/gate.ts"
import { Journal } from "../../services/journal.ts"
import type { Claim, LeaseLost } from "../../services/lease.ts"
import { Project } from "../../services/project.ts"
import { orWarn } from "../or-warn.ts"

/** Where runners share a remote, lets a captured commit outlive this machine, unless it may hold a secret. */
export const shareCapture = (
  claim: Claim,
  { id, base }: Dispatch,
  commit: string | null,
): Effect.Effect<void, LeaseLost, Gate | Journal | Project> =>
  Effect.gen(function* () {
    if ((yield* Project).remote === null) return
    const secrets = commit === null ? undefined : yield* orWarn((yield* Gate).secrets(base, commit))
    yield* orWarn((yield* Journal).checkpoint(claim, secrets?.length === 0 ? [captureRef(id)] : []))
  })
