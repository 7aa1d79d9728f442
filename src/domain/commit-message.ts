import type { Classification } from "./envelope.ts"
import { defuse } from "./markdown.ts"
import { bounded, oneLine } from "./text.ts"

const CONVENTIONAL = /^(?:feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\([^)]*\))?!?: /i
const BRACKETED = /^\[[\w -]+\] /

type Kind = "fix" | "feat" | "perf" | "docs" | "refactor"
const BRACKET_TAGS: Record<Kind, string> = { fix: "Fix", feat: "New", perf: "Perf", docs: "Docs", refactor: "Refactor" }

const kindOf = ({ intent, domain }: Classification, labels: ReadonlyArray<string>): Kind => {
  if (intent === "debug") return "fix"
  if (intent === "optimize") return "perf"
  return labels.includes("refactor") ? "refactor" : domain === "docs" ? "docs" : "feat"
}

/** A forge acts on a commit's words, so a title must not close an issue, ping anyone or skip CI. */
const inert = (title: string): string =>
  defuse(title).replace(/\[(?=(?:skip|no|ci|actions) (?:ci|skip|actions)\])/gi, "[\u2060")

export interface CommitFacts {
  readonly issue: string
  readonly title: string
  readonly labels: ReadonlyArray<string>
  readonly classification: Classification
  readonly subjects: ReadonlyArray<string>
  readonly signOff: string | null
}

/** The title follows the convention that most of the repository's recent commits do. */
export const commitMessage = ({ issue, title, labels, classification, subjects, signOff }: CommitFacts): string => {
  const written = subjects.filter((subject) => !/^(?:Merge |v?\d+\.\d+)/.test(subject))
  const wants = (style: RegExp): boolean =>
    written.filter((subject) => style.test(subject)).length * 2 > written.length && !style.test(title)
  const kind = kindOf(classification, labels)
  const lowered = title.replace(/^[A-Z](?=[a-z]*\s)/, (letter) => letter.toLowerCase())
  const subject = wants(CONVENTIONAL)
    ? `${kind}: ${lowered}`
    : wants(BRACKETED)
      ? `[${BRACKET_TAGS[kind]}] ${title}`
      : title
  const trailers = [
    `School-Issue: ${inert(oneLine(issue))}`,
    ...(signOff === null ? [] : [`Signed-off-by: ${signOff}`]),
  ]
  return `${inert(bounded(subject, 100))}\n\n${trailers.join("\n")}\n`
}
