import * as Effect from "effect/Effect"
import { isTerminal } from "../../domain/route/states.ts"
import { viewOf } from "../../domain/route/view.ts"
import { newestFirst, supersededIn } from "../../domain/story/order.ts"
import { plural } from "../../domain/text.ts"
import { allRoutes } from "../../pipeline/routes.ts"
import { Journal } from "../../services/journal.ts"
import { Project } from "../../services/project.ts"
import { type OutputOptions, printJson } from "../output.ts"
import { renderLanes } from "../render/routes.ts"
import { terminalOf } from "../render/terminal.ts"
import { executeReading } from "./reading.ts"

const RECENT_ROUTES = 20

export const status = (options: OutputOptions): Promise<void> =>
  executeReading(
    options,
    Effect.gen(function* () {
      if (options.json) return printJson({ routes: (yield* allRoutes).map(viewOf) })

      const journal = yield* Journal
      const index = newestFirst(yield* journal.index)
      const ended = index.filter(({ state }) => isTerminal(state))
      const shown = [...index.filter(({ state }) => !isTerminal(state)), ...ended.slice(0, RECENT_ROUTES)]
      const routes = yield* journal.read(shown.map(({ bead }) => bead))
      const terminal = terminalOf()
      const vantage = { remote: (yield* Project).remote, now: Date.now(), isSuperseded: supersededIn(index) }
      const older = index.length - shown.length
      const footer =
        index.length === 0
          ? "No routes yet. `school plan` shows what is ready, and `school run` starts on it."
          : `${older === 0 ? "" : `\`school board\` has ${plural(older, "older route")}. `}\`school explain ID\` tells a route's whole story.`
      process.stdout.write(`${[...renderLanes(terminal, routes, vantage), terminal.wrap("", footer)].join("\n\n")}\n`)
    }),
  )
