import { appendFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { type CycleAccount, cycleHeadline } from "../../domain/story/cycle.ts"
import { onDisk } from "../../layers/files.ts"
import { type Env, Project } from "../../services/project.ts"
import { plain } from "./plain.ts"
import { renderLanes } from "./routes.ts"
import { type Terminal, terminalOf } from "./terminal.ts"

const MOST_LISTED = 20

/** A paragraph each for the issues that were refused and those that wait: the first `most` of them. */
export const renderHeld = (
  { bold, sign, wrap }: Terminal,
  { refused, waiting }: Pick<CycleAccount, "refused" | "waiting">,
  most = Infinity,
): ReadonlyArray<string> => {
  const listed = (title: string, mark: string, issues: CycleAccount["waiting"]): ReadonlyArray<string> => {
    const lines = issues
      .slice(0, most)
      .map(({ id, reason }) => wrap(`  ${mark} `, `${bold(plain(id))}: ${plain(reason)}`))
    const rest = issues.length > most ? [`  and ${issues.length - most} more; see \`school plan\``] : []
    return issues.length === 0 ? [] : [[bold(`${title} (${issues.length})`), ...lines, ...rest].join("\n")]
  }
  return [...listed("Refused", sign("bad"), refused), ...listed("Waiting", sign("quiet"), waiting)]
}

export const renderCycle = (result: CycleAccount, stream: NodeJS.WriteStream = process.stdout): string => {
  const terminal = terminalOf(stream)
  const { paint, wrap } = terminal
  return [
    ...renderLanes(terminal, result.routes, { remote: null, now: Date.now(), isSuperseded: () => false }),
    ...renderHeld(terminal, result, MOST_LISTED),
    ...(result.stopped === null ? [] : [wrap("", `${paint("attention", "Stopped early:")} ${plain(result.stopped)}`)]),
    wrap("", cycleHeadline(result)),
  ].join("\n\n")
}

/** Adds the cycle to the job's summary in GitHub Actions. Elsewhere it does nothing. It never fails the cycle. */
export const writeJobSummary = (result: CycleAccount, env: Env): Effect.Effect<void> => {
  const file = env["GITHUB_STEP_SUMMARY"]
  if (!file) return Effect.void
  return Effect.gen(function* () {
    const { jobSummary } = yield* Effect.promise(() => import("./job-summary.ts"))
    const remote = Option.getOrNull(yield* Effect.serviceOption(Project))?.remote ?? null
    yield* onDisk(() => appendFileSync(file, `${jobSummary(result, remote)}\n`))
  }).pipe(Effect.catchAll(({ problem }) => Effect.logWarning(`The job summary was not written. ${problem}`)))
}
