import { closeSync, constants, mkdirSync, openSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as S from "effect/Schema"
import { withOwnWord } from "../../domain/agents/conclusion.ts"
import { agentNamed, presetOf } from "../../domain/agents/presets.ts"
import { type Order, Outcome, runFile } from "../../domain/dispatch.ts"
import { NO_USAGE } from "../../domain/evidence.ts"
import { redactor } from "../../domain/redaction.ts"
import { statusInMessage, type StatusLine } from "../../domain/status-grammar.ts"
import type { AgentRun } from "../../services/agents.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import { Project } from "../../services/project.ts"
import { loginSecrets } from "../agents/secrets.ts"
import { onDisk } from "../files.ts"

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

/** The ending and the redacted report, from what the run returned and what the agent wrote. */
export const endingOf = (
  { dispatch }: Dispatched,
  { answer, redact: redactRun, ...outcome }: AgentRun,
  written: { readonly status: StatusLine | null; readonly report: string },
): Effect.Effect<{ readonly ended: Ended; readonly report: string }, never, Project> =>
  Effect.map(Project, (project) => {
    // After a crash there is no run to say what it was lent.
    const redact =
      redactRun ?? ((text: string): string => project.redact(redactor({ values: loginSecrets(project.env) })(text)))
    // What a custom command prints may be a test's output, so only a preset's message can carry a status.
    const spoke = outcome.ending === "done" && presetOf(agentNamed(dispatch.agent, project.config.agents)) !== null
    const inFile = written.status
    const said = spoke && (inFile === null || inFile.verb === "working") ? statusInMessage(answer) : inFile
    const report = redact(written.report || answer.trim())
    const reportRef = report === "" ? null : runFile(dispatch.id, "report.md")
    const ended = { ...withOwnWord(outcome, said && { ...said, note: redact(said.note) }), reportRef }
    return { ended, report: `${report}\n` }
  })

const refOf = ({ dispatch }: Dispatched): string => runFile(dispatch.id, "ended.json")

/** Null reserves the file before the run. It is then overwritten in place, which works on a disk that has filled up. */
export const storeEnded = (order: Dispatched, ended: Ended | null): Effect.Effect<void, Unavailable, LocalStore> =>
  Effect.flatMap(LocalStore, (store) =>
    onDisk(() => {
      const path = store.path(refOf(order))
      mkdirSync(dirname(path), { recursive: true })
      const file = openSync(path, constants.O_WRONLY | constants.O_CREAT)
      try {
        const padded = Buffer.alloc(ROOM, " ")
        padded.write(JSON.stringify(ended))
        writeFileSync(file, padded)
      } finally {
        closeSync(file)
      }
    }),
  )

export const storedEnded = (order: Dispatched): Effect.Effect<Ended | null, Unavailable, LocalStore> =>
  Effect.flatMap(LocalStore, (store) => store.read(refOf(order))).pipe(
    Effect.map((text) => Option.getOrNull(S.decodeUnknownOption(S.parseJson(Ended))(text))),
  )
