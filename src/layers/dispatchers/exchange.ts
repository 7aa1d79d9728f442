import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { Order } from "../../domain/dispatch.ts"
import { endStatus, feedStatus, NO_STATUS, standingOf, type StatusLine } from "../../domain/status-grammar.ts"
import { decodeLossy } from "../../domain/text.ts"
import type { Unavailable } from "../../services/errors.ts"
import { Project } from "../../services/project.ts"
import { cacheDir } from "../cache-dir.ts"
import { onDisk } from "../files.ts"
import { readUntrusted } from "../untrusted-files.ts"

const MAX_REPORT_BYTES = 1_000_000
const STATUS_TAIL_BYTES = 256_000

/** The one folder of a run's files that its agent can write. */
export interface Exchange {
  readonly folder: string
  readonly briefPath: string
  readonly statusPath: string
  readonly reportPath: string
}

export const exchangeIn = (folder: string): Exchange => ({
  folder,
  briefPath: join(folder, "brief.md"),
  statusPath: join(folder, "status"),
  reportPath: join(folder, "report.md"),
})

/** Not in the store: Claude Code will not write under a `.git` folder. */
export const exchangeOf = ({ dispatch }: Pick<Order, "dispatch">): Effect.Effect<Exchange, Unavailable, Project> =>
  Effect.flatMap(Project, (project) =>
    onDisk(() => exchangeIn(join(cacheDir(project), "exchange", join("/", dispatch.id)))),
  )

/** What an agent's command is told besides its brief. */
export const agentVariables = (
  { issue, attempt }: Pick<Order, "issue" | "attempt">,
  exchange: Exchange,
): Record<string, string> => ({
  SCHOOL_ISSUE: issue.id,
  SCHOOL_ATTEMPT: String(attempt),
  SCHOOL_BRIEF: exchange.briefPath,
  SCHOOL_STATUS: exchange.statusPath,
  SCHOOL_REPORT: exchange.reportPath,
})

export const writtenStatus = ({ folder }: Exchange): StatusLine | null => {
  const found = readUntrusted(folder, "status", STATUS_TAIL_BYTES, "tail")
  if (found === null) return null
  const lines = found.bytes.subarray(found.size > found.bytes.length ? found.bytes.indexOf("\n") + 1 : 0)
  return standingOf(endStatus(feedStatus(NO_STATUS, decodeLossy(lines))))
}

/** Empty if it wrote none. A long one is cut between words, which splits no credential. */
export const writtenReport = ({ folder }: Exchange): string => {
  const found = readUntrusted(folder, "report.md", MAX_REPORT_BYTES)
  if (found === null) return ""
  if (found.size === found.bytes.length) return decodeLossy(found.bytes).trim()
  const words = found.bytes.subarray(0, Math.max(found.bytes.lastIndexOf("\n"), found.bytes.lastIndexOf(" ")) + 1)
  return `${decodeLossy(words)}\n[The report was cut here: it had ${found.size} bytes.]`
}

/** An agent's last message or its output, already redacted, in place of a report that it did not write. */
export const asReport = (said: string): string =>
  said.length <= MAX_REPORT_BYTES
    ? said
    : `[The output was cut here: it had ${said.length} characters.]\n${said.slice(-MAX_REPORT_BYTES)}`
