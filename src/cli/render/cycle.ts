import { appendFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import { type CycleAccount, cycleHeadline } from "../../domain/story/cycle.ts"
import { onDisk } from "../../layers/files.ts"
import type { Env } from "../../services/project.ts"
import { plain } from "./plain.ts"
import { renderLanes } from "./routes.ts"
import { terminalOf } from "./terminal.ts"

const MOST_LISTED = 20

export const renderCycle = (result: CycleAccount): string => {
  const terminal = terminalOf()
  const { bold, paint, sign, wrap } = terminal
  const listed = (title: string, mark: string, issues: CycleAccount["waiting"]): ReadonlyArray<string> => {
    const lines = issues
      .slice(0, MOST_LISTED)
      .map(({ id, reason }) => wrap(`  ${mark} `, `${bold(plain(id))}: ${plain(reason)}`))
    const rest = issues.length > MOST_LISTED ? [`  and ${issues.length - MOST_LISTED} more; see \`school plan\``] : []
    return issues.length === 0 ? [] : [[bold(`${title} (${issues.length})`), ...lines, ...rest].join("\n")]
  }
  return [
    ...renderLanes(terminal, result.routes, { remote: null, now: Date.now(), isSuperseded: () => false }),
    ...listed("Refused", sign("bad"), result.refused),
    ...listed("Waiting", sign("quiet"), result.waiting),
    ...(result.stopped === null ? [] : [wrap("", `${paint("attention", "Stopped early:")} ${plain(result.stopped)}`)]),
    wrap("", cycleHeadline(result)),
  ].join("\n\n")
}

/** Adds the cycle to the job's summary in GitHub Actions. Elsewhere it does nothing. It never fails the cycle. */
export const writeJobSummary = (result: CycleAccount, env: Env): Effect.Effect<void> => {
  const file = env["GITHUB_STEP_SUMMARY"]
  if (!file) return Effect.void
  return Effect.promise(() => import("./job-summary.ts")).pipe(
    Effect.flatMap(({ jobSummary }) => onDisk(() => appendFileSync(file, `${jobSummary(result)}\n`))),
    Effect.catchAll(({ problem }) => Effect.logWarning(`The job summary was not written. ${problem}`)),
  )
}
