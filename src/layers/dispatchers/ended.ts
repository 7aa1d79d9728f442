import { closeSync, constants, mkdirSync, openSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as S from "effect/Schema"
import { withOwnWord } from "../../domain/agents/conclusion.ts"
import { agentNamed, presetOf } from "../../domain/agents/presets.ts"
import { type Order, Outcome, runFile } from "../../domain/dispatch.ts"
import { NO_USAGE, Usage } from "../../domain/evidence.ts"
import { statusInMessage, type StatusLine } from "../../domain/status-grammar.ts"
import type { AgentRun } from "../../services/agents.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { withoutLogins } from "../agents/secrets.ts"
import { onDisk } from "../files.ts"
import { asReport } from "./exchange.ts"

const ROOM = 8192

/** How the agent ended. It is stored before the capture, so that finished work is known as finished after a crash. */
const Ended = S.Struct({ ...Outcome.fields, reportRef: S.NullOr(S.String) })
export type Ended = typeof Ended.Type

export type Dispatched = Pick<Order, "dispatch">

export const CUT_OFF: AgentRun = {
  ending: "interrupted",
  note: "The run was cut off before the agent finished.",
  usage: NO_USAGE,
  runtime: {},
  answer: "",
}

/** Without the agent's own words, which are not for the journal. */
const outcomeIn = S.decodeSync(Outcome)

/** The ending and the redacted report, from what the run returned and what the agent wrote. */
export const endingOf = (
  { dispatch }: Dispatched,
  run: AgentRun,
  written: { readonly status: StatusLine | null; readonly report: string },
): Effect.Effect<{ readonly ended: Ended; readonly report: string }, never, Project> =>
  Effect.map(Project, (project) => {
    // After a crash there is no run to say what it was lent.
    const redact = run.redact ?? withoutLogins(project)
    // What a custom command prints may be a test's output, so only a preset's message can carry a status.
    const spoke = run.ending === "done" && presetOf(agentNamed(dispatch.agent, project.config.agents)) !== null
    const inFile = written.status
    const said = spoke && (inFile === null || inFile.verb === "working") ? statusInMessage(run.answer) : inFile
    const report = written.report === "" ? asReport(redact(run.answer.trim())) : redact(written.report)
    const reportRef = report === "" ? null : runFile(dispatch.id, "report.md")
    const ended = { ...withOwnWord(outcomeIn(run), said && { ...said, note: redact(said.note) }), reportRef }
    return { ended, report: `${report}\n` }
  })

const refOf = ({ dispatch }: Dispatched): string => runFile(dispatch.id, "ended.json")

/** What the same file holds until the run has ended. */
const Running = S.Struct({ spent: Usage })

/** Overwrites the file in place, which works on a disk that has filled up since its first writing. */
const overwrite = (path: string, record: Ended | typeof Running.Type): void => {
  mkdirSync(dirname(path), { recursive: true })
  const file = openSync(path, constants.O_WRONLY | constants.O_CREAT)
  try {
    const padded = Buffer.alloc(ROOM, " ")
    padded.write(JSON.stringify(record))
    writeFileSync(file, padded)
  } finally {
    closeSync(file)
  }
}

export const storeEnded = (order: Dispatched, ended: Ended): Effect.Effect<void, Unavailable, LocalStore> =>
  Effect.flatMap(LocalStore, (store) => onDisk(() => overwrite(store.path(refOf(order)), ended)))

/** Reserves the file before a run. Its result notes there what the run has spent, which then outlives our death. */
export const startTally = (order: Dispatched): Effect.Effect<(spent: Usage) => void, Unavailable, LocalStore> =>
  Effect.flatMap(LocalStore, (store) => {
    const note = (spent: Usage): void => overwrite(store.path(refOf(order)), { spent })
    return Effect.as(
      onDisk(() => note(NO_USAGE)),
      (spent: Usage) => void Either.try(() => note(spent)),
    )
  })

const stored = <A, I>(order: Dispatched, schema: S.Schema<A, I>): Effect.Effect<A | null, Unavailable, LocalStore> =>
  Effect.flatMap(LocalStore, (store) => store.read(refOf(order))).pipe(
    Effect.map((text) => Option.getOrNull(S.decodeUnknownOption(S.parseJson(schema))(text))),
  )

export const storedEnded = (order: Dispatched): Effect.Effect<Ended | null, Unavailable, LocalStore> =>
  stored(order, Ended)

/** A run that gave no result. What it spent counts, or a job that always stops us first would pay for ever. */
export const cutOffRun = (order: Dispatched): Effect.Effect<AgentRun, Unavailable, LocalStore> =>
  Effect.map(stored(order, Running), (running) => ({ ...CUT_OFF, usage: running?.spent ?? NO_USAGE }))
