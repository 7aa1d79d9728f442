import * as Effect from "effect/Effect"
import { localText } from "../../board/local.ts"
import type { Route } from "../../domain/route/route.ts"
import { viewOf } from "../../domain/route/view.ts"
import { supersededIn } from "../../domain/story/order.ts"
import { findRoute } from "../../pipeline/routes.ts"
import { Journal } from "../../services/journal.ts"
import { Project } from "../../services/project.ts"
import { type OutputOptions, printJson } from "../output.ts"
import { renderExplain } from "../render/explain.ts"
import { terminalOf } from "../render/terminal.ts"
import { executeReading } from "./reading.ts"

const latestReport = ({ rounds }: Route): string | undefined =>
  rounds.findLast(({ artifact }) => artifact?.report_ref)?.artifact?.report_ref ?? undefined

export const explain = (id: string, options: OutputOptions): Promise<void> =>
  executeReading(
    options,
    Effect.gen(function* () {
      const route = yield* findRoute(id.normalize())
      if (options.json) return printJson(viewOf(route))

      const index = yield* (yield* Journal).index
      const vantage = { remote: (yield* Project).remote, now: Date.now(), isSuperseded: supersededIn(index) }
      // Where the report is the deliverable, a person has to read it.
      const ref = route.classified.deliverable === "report" ? latestReport(route) : undefined
      const report = ref === undefined ? null : yield* localText(ref, "head")
      return void process.stdout.write(`${renderExplain(terminalOf(), route, vantage, report)}\n`)
    }),
  )
