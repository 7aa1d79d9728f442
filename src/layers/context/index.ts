import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ContextSources } from "../../services/context.ts"
import type { Documents } from "../../services/journal.ts"
import type { Repository } from "../../services/repository.ts"
import type { Workspaces } from "../../services/workspaces.ts"
import type { Base } from "../base.ts"
import { codeSource } from "./code.ts"
import { guidanceSource, layoutSource } from "./guidance.ts"
import { consolidationSource, trajectorySource } from "./memory.ts"
import { symbolSource } from "./symbols.ts"

export const ContextSourcesLive: Layer.Layer<ContextSources, never, Base | Repository | Workspaces | Documents> =
  Layer.scoped(
    ContextSources,
    Effect.all([guidanceSource, layoutSource, codeSource, symbolSource, trajectorySource, consolidationSource]),
  )
