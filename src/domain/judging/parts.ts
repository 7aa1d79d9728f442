import type * as Arr from "effect/Array"
import { NO_USAGE, type Review, type Usage } from "../evidence.ts"
import { oneLine } from "../text.ts"
import { gravest } from "./answer.ts"

/** About 30,000 tokens, which leaves room for the rest of the prompt in a small model. */
export const PART_SIZE = 100_000
export const MAX_PARTS = 30

/** One changed file, or a report. */
export interface Piece {
  readonly name: string
  readonly text: string
}

/** Cuts at line ends, and inside a line only when that line is itself too long. */
const slices = ({ name, text }: Piece): ReadonlyArray<string> => {
  const result: Array<string> = []
  for (let start = 0; start < text.length;) {
    const window = text.slice(start, start + PART_SIZE)
    const isLast = start + window.length === text.length
    const slice = isLast
      ? window
      : window.slice(0, window.lastIndexOf("\n") + 1) || window.replace(/[\ud800-\udbff]$/, "")
    result.push(start === 0 ? slice : `[${oneLine(name)}, continued]\n${slice}`)
    start += slice.length
  }
  return result
}

/** All of the text, in order, in as few parts as keep files whole. There is always at least one. */
export const inParts = (pieces: ReadonlyArray<Piece>): ReadonlyArray<string> => {
  const parts: Array<string> = []
  let part = ""
  for (const slice of pieces.flatMap(slices)) {
    if (part !== "" && part.length + slice.length > PART_SIZE) {
      parts.push(part)
      part = ""
    }
    part += slice
  }
  return [...parts, part]
}

/** What cannot be reviewed cannot pass, and its author can make it smaller. */
export const TOO_LARGE: Review = {
  verdict: "FAIL",
  score: 0,
  findings: [
    {
      severity: "HIGH",
      class: "too_large",
      file: null,
      summary: `The work is too large to review: the limit is ${MAX_PARTS} parts of ${PART_SIZE} characters. Leave out generated or vendored files, or split the issue.`,
    },
  ],
  reason: "No judge was asked: the work is too large to review.",
  usage: NO_USAGE,
}

/** The whole passes only if every part does, and scores as its worst part. */
export const combined = (reviews: Arr.NonEmptyReadonlyArray<Review>, usage: Usage): Review => {
  const unanswered = reviews.find(({ verdict }) => verdict === "not_run")
  if (unanswered !== undefined) return { ...unanswered, usage }
  return {
    verdict: reviews.every(({ verdict }) => verdict === "PASS") ? "PASS" : "FAIL",
    score: Math.min(...reviews.map(({ score }) => score)),
    findings: gravest(reviews.flatMap(({ findings }) => findings)),
    reason: reviews.length === 1 ? "" : `Reviewed in ${reviews.length} parts.`,
    usage,
  }
}
