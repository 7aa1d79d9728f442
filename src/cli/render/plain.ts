import { stripVTControlCharacters } from "node:util"
import { oneLine } from "../../domain/text.ts"
import { scrub } from "../output.ts"

/** A pipe has no `isTTY` at all, whatever Node's types say. */
export const isInteractive = (stream: { readonly isTTY?: boolean }): boolean =>
  stream.isTTY === true && process.env["TERM"] !== "dumb"

/** GitHub's runner obeys a line of the log that starts with `::`, and `##[` anywhere in one. */
export const withoutWorkflowCommands = (text: string): string =>
  process.env["GITHUB_ACTIONS"] === undefined ? text : text.replace(/^( *)::/gm, "$1: :").replaceAll("##[", "## [")

const keepingLines = (text: string): string =>
  text
    .replaceAll("\t", "  ")
    .replaceAll("\r\n", "\n")
    .replace(/[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu, " ")
    .trimEnd()

/** Text from an issue, an agent or a tool: redacted, and unable to move the cursor, recolour or forge a line. */
export const plain = (text: string, { keepLines = false } = {}): string =>
  withoutWorkflowCommands((keepLines ? keepingLines : oneLine)(scrub(stripVTControlCharacters(text))))
