import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Notifier } from "../services/notifier.ts"
import { Progress } from "../services/progress.ts"

/** For a project with no `mail` in its config. */
export const NoNotifier: Layer.Layer<Notifier> = Layer.succeed(Notifier, {
  ask: () => Effect.void,
  digest: Effect.void,
  replies: () => Effect.succeed([]),
})

/** For a caller that does not watch. */
export const NoProgress: Layer.Layer<Progress> = Layer.succeed(Progress, { emit: () => Effect.void })
