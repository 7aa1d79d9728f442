import * as Effect from "effect/Effect"
import { closest } from "fastest-levenshtein"
import { localText } from "../../board/local.ts"
import type { Route } from "../../domain/route/route.ts"
import { latestByIssue, type RouteSummary } from "../../domain/route/summary.ts"
import { routeId, viewOf } from "../../domain/route/view.ts"
import { supersededIn } from "../../domain/story/order.ts"
import { bounded, oneLine } from "../../domain/text.ts"
import { BadInput } from "../../services/errors.ts"
import { Journal } from "../../services/journal.ts"
import { Project } from "../../services/project.ts"
import { type OutputOptions, printJson } from "../output.ts"
import { renderExplain } from "../render/explain.ts"
import { terminalOf } from "../render/terminal.ts"
import { executeReading } from "./reading.ts"

const LONGEST_ID = 200

const unknownId = (id: string, index: ReadonlyArray<RouteSummary>): BadInput => {
  const typed = bounded(oneLine(id), LONGEST_ID)
  const issues = index.map(({ issue }) => issue)
  return new BadInput({
    problem: `No route is known for "${typed}".${issues.length === 0 ? "" : ` The nearest is "${oneLine(closest(typed, issues))}".`}`,
    fix: "`school status` lists the routes, and `school plan` the issues that have none yet.",
  })
}

const latestReport = ({ rounds }: Route): string | undefined =>
  rounds.findLast(({ artifact }) => artifact?.report_ref)?.artifact?.report_ref ?? undefined

export const explain = (id: string, options: OutputOptions): Promise<void> =>
  executeReading(
    options,
    Effect.gen(function* () {
      const journal = yield* Journal
      const index = yield* journal.index
      const summary = latestByIssue(index).get(id) ?? index.find(({ bead }) => routeId(bead) === id)
      const [route] = summary === undefined ? [] : yield* journal.read([summary.bead])
      if (route === undefined) return yield* unknownId(id, index)
      if (options.json) return printJson(viewOf(route))

      const vantage = { remote: (yield* Project).remote, now: Date.now(), isSuperseded: supersededIn(index) }
      // Where the report is the deliverable, a person has to read it.
      const ref = route.classified.deliverable === "report" ? latestReport(route) : undefined
      const report = ref === undefined ? null : yield* localText(ref, "head")
      return void process.stdout.write(`${renderExplain(terminalOf(), route, vantage, report)}\n`)
    }),
  )
