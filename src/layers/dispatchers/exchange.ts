import { join } from "node:path"
import type { Order } from "../../domain/dispatch.ts"
import { endStatus, feedStatus, NO_STATUS, standingOf, type StatusLine } from "../../domain/status-grammar.ts"
import { decodeLossy } from "../../domain/text.ts"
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

/** Empty if it wrote none. A long one is cut at a line's end, which splits no credential. */
export const writtenReport = ({ folder }: Exchange): string => {
  const found = readUntrusted(folder, "report.md", MAX_REPORT_BYTES)
  if (found === null) return ""
  if (found.size === found.bytes.length) return decodeLossy(found.bytes).trim()
  const lines = found.bytes.subarray(0, found.bytes.lastIndexOf("\n") + 1)
  return `${decodeLossy(lines)}\n[The report was cut here: it had ${found.size} bytes.]`
}
