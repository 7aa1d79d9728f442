import * as Effect from "effect/Effect"
import { viewOf } from "../../domain/route/view.ts"
import { liveLayer } from "../../layers/live.ts"
import { NoProgress } from "../../layers/quiet.ts"
import { decide, type PersonsDecision } from "../../pipeline/decide.ts"
import { execute } from "../execute.ts"
import { type OutputOptions, printResult } from "../output.ts"
import { renderLanes } from "../render/routes.ts"
import { terminalOf } from "../render/terminal.ts"

export const decideOn = (id: string, decision: PersonsDecision, options: OutputOptions): Promise<void> =>
  execute(
    options,
    decide(id.normalize(), decision).pipe(
      Effect.map((route) =>
        printResult(options, viewOf(route), () =>
          renderLanes(terminalOf(), [route], { remote: null, now: Date.now(), isSuperseded: () => false }).join("\n"),
        ),
      ),
      Effect.provide([liveLayer(), NoProgress]),
    ),
  )
