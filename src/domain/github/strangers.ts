import { notBefore } from "../tracker/commands.ts"
import type { EditHistory, IssueEvent } from "./resources.ts"

/** GitHub keeps no more revisions than this, so a full history may have gaps. */
export const REVISIONS_KEPT = 100

/** The event that last put a label on. Events are oldest first. */
export const labelling = (events: ReadonlyArray<IssueEvent>, label: string): IssueEvent | undefined =>
  events.findLast((event) => event.event === "labeled" && event.label.name.toLowerCase() === label.toLowerCase())

export const titleAt = (moment: IssueEvent, events: ReadonlyArray<IssueEvent>, title: string): string =>
  events.slice(events.indexOf(moment)).find(({ event }) => event === "renamed")?.rename.from ?? title

/** The text before a moment, or null if the history cannot show it. An edit in that very second was not seen. */
export const bodyAt = (moment: string, { body, lastEditedAt, userContentEdits }: EditHistory): string | null => {
  if (lastEditedAt === "" || !notBefore(lastEditedAt, moment)) return body
  if (userContentEdits.nodes.length >= REVISIONS_KEPT) return null
  const newestFirst = userContentEdits.nodes.toSorted((a, b) => Date.parse(b.editedAt) - Date.parse(a.editedAt))
  return newestFirst.find(({ editedAt }) => !notBefore(editedAt, moment))?.diff ?? null
}

// A fence at the margin, an escaped mark, a code span on one line, or else a comment.
const CODE_OR_COMMENT =
  /^(`{3,}(?=[^`\n]*\n)|~{3,}(?!~))[\s\S]*?(?:^ {0,3}\1|$(?![\s\S]))|\\[\\`]|(?<!`)`[^`\n]{1,500}`(?!`)|<!--[\s\S]*?(?:-->|$(?![\s\S]))/gm

/** Without HTML comments, which the page does not show. Those in code are shown, and stay. */
export const withoutComments = (markdown: string): string =>
  markdown.replace(CODE_OR_COMMENT, (part) => (part.startsWith("<!--") ? "" : part))

/** A stranger's text without the usual places to hide words: comments, `[//]: # (lines)` and Unicode's tag letters. */
export const asShown = (markdown: string): string =>
  withoutComments(markdown.replace(/\r\n?/g, "\n").replace(/[\u{e0000}-\u{e007f}]/gu, "")).replace(
    /^ {0,3}\[[^\]\n]{1,999}\]: *(?:#|<>)(?: .*)?$/gm,
    "",
  )
