import * as Duration from "effect/Duration"
import type { AgentConfig } from "../config/schema.ts"
import type { Outcome } from "../dispatch.ts"
import type { StatusLine } from "../status-grammar.ts"
import { bounded, oneLine } from "../text.ts"
import { type Now, outageInError, outageInOutput, type OutageKind, plausibleReset, resetIn } from "./outage.ts"
import { type Transcript, usageOf } from "./preset.ts"
import { presetOf } from "./presets.ts"

const MAX_NOTE = 1000
const MAX_SAID = 800
/** Some CLIs retry for ever. After this many errors in a row, the run is ended. */
export const MAX_ERRORS_IN_A_ROW = 12

/** The shell's codes for a program that cannot be run or found, and sysexits' EX_TEMPFAIL. */
const OUTAGE_CODES = [126, 127, 75]

/** How an agent's process ended. */
export interface Exit {
  /** Null if a signal ended it. */
  readonly code: number | null
  readonly signal: string | null
  readonly timedOut: boolean
  /** The machine slept while it ran. */
  readonly slept: boolean
  /** It ran in the sandbox. */
  readonly confined?: boolean
  /** The end of its standard error. */
  readonly stderr: string
  readonly ms: number
}

type Verdict = Pick<Outcome, "ending" | "note" | "auth" | "retry_at">

const lastLines = (text: string, count: number): string => text.trimEnd().split("\n").slice(-count).join("\n")

/** Node ends a crash with its own version, well below the line that gives the cause. */
const causeIn = (stderr: string): string => {
  const lines = lastLines(stderr, 60).split("\n")
  const crash =
    lines.at(-1)?.startsWith("Node.js v") === true ? lines.findLast((line) => /^\w*Error\b/.test(line)) : undefined
  return crash ?? lines.at(-1) ?? ""
}

const OUT_OF_REACH =
  /No such file|ENOENT|: not found|Cannot find module|No module named|Directory nonexistent|Read-only file system/i
const SANDBOX_HINT = "If that path is outside the workspace, add it to `sandbox_paths` in .school/config.yaml."

const outage = (agent: AgentConfig, kind: OutageKind, said: string, resetsAt: number | null, now: Now): Verdict => {
  if (kind === "auth") {
    const fix = presetOf(agent)?.signIn ?? "check its key, and that the agent's `env` names it"
    return { ending: "outage", auth: true, note: `The login of ${agent.name} was refused; ${fix}. It said: ${said}` }
  }
  const retryAt = plausibleReset(resetsAt ?? resetIn(said, now), now)
  const what = kind === "limit" ? "hit a rate or usage limit" : "could not reach its model"
  return { ending: "outage", note: `${agent.name} ${what}: ${said}`, ...(retryAt && { retry_at: retryAt }) }
}

type Redact = (text: string) => string

const verdictOf = (agent: AgentConfig, transcript: Transcript, exit: Exit, now: Now, redact: Redact): Verdict => {
  const { name } = agent
  const { finished, resetsAt, answer } = transcript
  const isPreset = presetOf(agent) !== null
  // A CLI may hang after its result, on a server or a watcher that it started.
  const done = exit.timedOut ? finished : exit.code === 0 && (finished || !isPreset)
  if (done) return { ending: "done", note: "" }
  const error = transcript.error && redact(transcript.error)
  const reported = error === null ? null : resetsAt === null ? outageInError(error) : "limit"
  if (reported !== null) return outage(agent, reported, error ?? "", resetsAt, now)
  if (exit.timedOut) {
    return exit.slept
      ? { ending: "outage", note: `${name} ran out of time because this machine was asleep.` }
      : { ending: "timeout", note: `${name} did not finish within ${Duration.format(agent.timeout)}.` }
  }
  if (error !== null) return { ending: "failed", note: `${name} failed: ${error}` }
  if (exit.code === null) return { ending: "failed", note: `${name} was killed by ${exit.signal ?? "a signal"}.` }
  const stderr = redact(exit.stderr)
  const said = ((isPreset ? lastLines(stderr, 6) : causeIn(stderr)) || lastLines(redact(answer), 1)).slice(-MAX_SAID)
  const how = exit.code === 0 ? "ended without a result" : `exited with code ${exit.code}`
  const hint = exit.confined === true && OUT_OF_REACH.test(said) ? ` (${SANDBOX_HINT})` : ""
  const note = said === "" ? `${name} ${how}.` : `${name} ${how}: ${said}${hint}`
  const printed = outageInOutput(said)
  if (printed !== null) return outage(agent, printed, said, null, now)
  // A CLI that refuses its arguments or its settings never saw the task.
  const neverBegan = isPreset && exit.code > 0 && exit.code <= 2 && answer === "" && transcript.outputTokens === 0
  return { ending: neverBegan || OUTAGE_CODES.includes(exit.code) ? "outage" : "failed", note }
}

/** How a run ended, by the CLI's own result and its exit together. */
export const conclude = (agent: AgentConfig, transcript: Transcript, exit: Exit, now: Now, redact: Redact): Outcome => {
  const verdict = verdictOf(agent, transcript, exit, now, redact)
  const { hermesSession } = transcript
  return {
    ...verdict,
    note: bounded(oneLine(verdict.note), MAX_NOTE),
    usage: usageOf(transcript, exit.ms),
    runtime: hermesSession === null ? {} : { hermes_session_id: hermesSession },
  }
}

/**
 * An agent may always give up or ask. Its `done` adds nothing to a run that ended badly, unless it was we who cut the
 * run off.
 */
export const withOwnWord = (outcome: Outcome, said: StatusLine | null): Outcome => {
  if (said === null) return outcome
  const { usage, runtime } = outcome
  const as = (ending: Outcome["ending"], otherwise: string): Outcome => ({
    ending,
    note: bounded(said.note, MAX_NOTE) || otherwise,
    usage,
    runtime,
  })
  switch (said.verb) {
    case "failed":
      return as("failed", "The agent gave up and gave no reason.")
    case "needs-decision":
    case "blocked":
      return as("question", "The agent asked for a decision and did not say which.")
    case "done":
      return outcome.ending === "done" || outcome.ending === "interrupted" ? as("done", "") : outcome
    default:
      return outcome
  }
}
