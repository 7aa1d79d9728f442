import { statSync } from "node:fs"
import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { conclude } from "../../domain/agents/conclusion.ts"
import type { Preset } from "../../domain/agents/preset.ts"
import { agentNamed, presetOf } from "../../domain/agents/presets.ts"
import { type Crew, withoutOrcaIds } from "../../domain/crews/crew.ts"
import { LAUNCHER } from "../../domain/crews/launcher.ts"
import { type Limits, MAX_STATUS_BYTES, type Verdict } from "../../domain/crews/vigil.ts"
import { type Outcome, runFile } from "../../domain/dispatch.ts"
import { endStatus, standingOf } from "../../domain/status-grammar.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { type Heard, listen, storeLog } from "../agents/listener.ts"
import { withoutLogins } from "../agents/secrets.ts"
import { CUT_OFF, type Ended, endingOf, storeEnded } from "../dispatchers/ended.ts"
import { writtenReport } from "../dispatchers/exchange.ts"
import { onDisk } from "../files.ts"
import { follow } from "./follow.ts"
import { signalAgent } from "./stop.ts"
import { lookout } from "./watch.ts"

const MAX_OUTPUT_BYTES = 1_000_000_000

/** Why we stopped waiting for a crew. */
export type Cause = Verdict | { readonly kind: "cut_off" } | { readonly kind: "unspawned"; readonly why: string }

const hear = (folder: string, preset: Preset | null): Heard => {
  const { onStdout, onStderr, end } = listen(preset, join(folder, LAUNCHER.result))
  follow(join(folder, LAUNCHER.stdout), 0, MAX_OUTPUT_BYTES, onStdout)
  follow(join(folder, LAUNCHER.stderr), 0, MAX_OUTPUT_BYTES, onStderr)
  return end()
}

/** The ending where it is ours to give, and not the agent's. */
const ruling = (cause: Cause, limits: Limits): Pick<Outcome, "ending" | "note"> | null => {
  switch (cause.kind) {
    case "unspawned":
      return { ending: "spawn_failure", note: withoutOrcaIds(cause.why) }
    case "never_started":
      return {
        ending: "spawn_failure",
        note: `The crew did not start within ${Duration.format(limits.start_timeout)}.`,
      }
    case "timeout":
      return { ending: "timeout", note: `The crew did not finish within ${Duration.format(limits.timeout)}.` }
    case "oversized":
      return { ending: "failed", note: `The crew's status file grew past ${MAX_STATUS_BYTES / 1e6} MB.` }
    default:
      return null
  }
}

/** Stores how a crew ended, with its report and its log. */
export const debrief = (crew: Crew, cause: Cause): Effect.Effect<Ended, Unavailable, LocalStore | Project> =>
  Effect.gen(function* () {
    const { dispatch, folder } = crew
    const project = yield* Project
    const { config, env } = project
    const redact = withoutLogins(project)
    const agent = agentNamed(dispatch.agent, config.agents)
    const { status, exit, launched } = yield* lookout(crew)
    const preset = presetOf(agent)
    if (exit === null && preset?.reportsOnSigint) yield* signalAgent(crew, "INT")
    const heard = yield* onDisk(() => hear(folder, preset))
    const { transcript, stderr } = heard
    yield* storeLog(runFile(dispatch.id, "agent.log"), heard, redact)
    const now = yield* Clock.currentTimeMillis
    // An adopted crew may have ended long before we looked.
    const exitedAt = yield* onDisk(() => statSync(join(folder, LAUNCHER.exit), { throwIfNoEntry: false })?.mtimeMs)
    const ms = Math.round(Math.max(0, Math.min((exitedAt ?? now) - crew.startedAt, config.crew.timeout)))
    const outcome = conclude(
      agent,
      transcript,
      { code: exit?.code ?? null, signal: null, timedOut: false, slept: false, stderr, ms },
      { ms: now, timeZone: env["TZ"] },
      redact,
    )
    const aborted = exit !== null && !launched
    const ruled =
      ruling(cause, config.crew) ?? (aborted ? { ending: "spawn_failure" as const, note: outcome.note } : null)
    const stillRunning = exit === null && cause.kind !== "exited"
    const { ending, note } = ruled ?? (stillRunning ? CUT_OFF : outcome)
    const said = stillRunning && cause.kind === "said" ? cause.line : standingOf(endStatus(status))
    const { ended, report } = yield* endingOf(
      crew,
      { ending, note, usage: outcome.usage, runtime: outcome.runtime, answer: transcript.answer, redact },
      { status: ruled === null ? said : null, report: yield* onDisk(() => writtenReport(crew.files)) },
    )
    const unreported = dispatch.crew_id !== null && ended.ending === "done" && ended.reportRef === null
    if (unreported) yield* Effect.logWarning(`The crew of ${crew.issue} finished and wrote no report.`)
    const final: Ended = unreported ? { ...ended, ending: "failed", note: "The crew wrote no report." } : ended
    if (final.reportRef !== null) yield* (yield* LocalStore).write(final.reportRef, report)
    yield* storeEnded(crew, final)
    return final
  }).pipe(Effect.uninterruptible)
