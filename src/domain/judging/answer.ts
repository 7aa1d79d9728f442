import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import { type Finding, type Review, Severity } from "../evidence.ts"
import { parseJson } from "../json.ts"
import { bounded, oneLine } from "../text.ts"
import { ANSWER_SHAPE } from "./prompt.ts"

export const MAX_ANSWER = 200_000
const MAX_FINDINGS = 30
const MAX_SUMMARY = 1000
const MAX_UNREADABLE_OBJECTS = 200

export type Judgement = Pick<Review, "score" | "findings"> & { readonly verdict: "PASS" | "FAIL" }

/** The gravest first, so that a bound never drops a finding that decides the verdict. */
export const gravest = (findings: ReadonlyArray<Finding>): ReadonlyArray<Finding> =>
  Severity.literals.flatMap((level) => findings.filter(({ severity }) => severity === level)).slice(0, MAX_FINDINGS)

/** The text from the brace at `start` to the one that closes it, or to the end. */
const balancedFrom = (text: string, start: number): string => {
  let depth = 0
  let inString = false
  for (let at = start; at < text.length; at++) {
    const char = text[at]
    if (char === '"') inString = !inString
    else if (inString) at += char === "\\" ? 1 : 0
    else if (char === "{") depth++
    else if (char === "}" && --depth === 0) return text.slice(start, at + 1)
  }
  return text.slice(start)
}

interface Found {
  readonly text: string
  readonly value: Readonly<Record<string, unknown>>
}

/** The outermost JSON objects that hold a verdict. */
const verdictsIn = (text: string): ReadonlyArray<Found> => {
  const found: Array<Found> = []
  const opening = /\{\s{0,200}"/g
  let unreadable = 0
  for (let match; unreadable < MAX_UNREADABLE_OBJECTS && (match = opening.exec(text));) {
    const candidate = balancedFrom(text, match.index)
    const value = Option.getOrNull(parseJson(candidate))
    if (Predicate.isRecord(value)) {
      opening.lastIndex = match.index + candidate.length
      if ("verdict" in value) found.push({ text: candidate, value })
    } else unreadable++
  }
  return found
}

const keyCount = (text: string, key: string): number =>
  text.match(new RegExp(String.raw`(?<!\\)"${key}"\s*:`, "gi"))?.length ?? 0

const word = (value: unknown): string => (typeof value === "string" ? value.trim().toUpperCase() : "")

const findingOf = (value: unknown, redact: (text: string) => string): Either.Either<Finding, string> => {
  const fields = Predicate.isRecord(value) ? value : {}
  const text = (key: string, limit: number): string =>
    typeof fields[key] === "string" ? bounded(oneLine(redact(fields[key])), limit) : ""
  const severity = Severity.literals.find((level) => level === word(fields["severity"]))
  return severity === undefined
    ? Either.left("a finding's severity is not CRITICAL, HIGH, MEDIUM or LOW")
    : Either.right({
        severity,
        class: text("class", 40) || "other",
        file: text("file", 300) || null,
        summary: text("summary", MAX_SUMMARY) || "The judge gave no summary.",
      })
}

const judgementOf = ({ text, value }: Found, redact: (text: string) => string): Either.Either<Judgement, string> => {
  const written = value["score"]
  // Models often put a number in quotes.
  const score = typeof written === "string" && /^\d{1,3}(?:\.\d+)?$/.test(written) ? Number(written) : written
  const findings = value["findings"] ?? []
  const verdict = word(value["verdict"])
  if (verdict !== "PASS" && verdict !== "FAIL") return Either.left("its verdict is neither PASS nor FAIL")
  if (typeof score !== "number" || score < 0 || score > 100)
    return Either.left("its score is not a number from 0 to 100")
  if (!Array.isArray(findings)) return Either.left("its findings are not a list")
  // Parsing keeps only the last of two equal keys, and a finding under another key would be missed.
  if (["verdict", "score"].some((key) => keyCount(text, key) > 1) || keyCount(text, "severity") > findings.length)
    return Either.left("it has a verdict, a score or a finding out of place")
  return Either.map(Either.all(findings.map((finding) => findingOf(finding, redact))), (all) => ({
    verdict,
    score,
    findings: gravest(all),
  }))
}

const squeezed = (text: string): string => text.replace(/^[+-]|\s+/gm, "")

/** The one verdict in a judge's answer, or why there is none. What it only repeats from its prompt is not its own. */
export const parseAnswer = (
  answer: string,
  prompt: string,
  redact: (text: string) => string,
): Either.Either<Judgement, string> => {
  const own = answer
    .replaceAll(prompt.trim(), "")
    .replaceAll(ANSWER_SHAPE, "")
    .replace(/^\s*<think>[\s\S]*?<\/think>/, "")
    .trim()
  if (answer.trim() === "") return Either.left("it said nothing")
  if (own.length > MAX_ANSWER) return Either.left(`its answer is over ${MAX_ANSWER} characters`)
  const all = verdictsIn(own)
  const prose = all.reduce((rest, { text }) => rest.replace(text, ""), own)
  if (keyCount(prose, "verdict") + keyCount(prose, "severity") > 0) return Either.left("its verdict is not valid JSON")
  const shown = /^(?:```\w*\s*```)?$/.test(prose) && all.length === 1 ? "" : squeezed(prompt)
  const isQuotedPass = ({ text, value }: Found): boolean =>
    word(value["verdict"]) === "PASS" && shown.includes(squeezed(text))
  const distinct = [...new Map(all.map((found) => [squeezed(found.text), found])).values()]
  const [first, second] = distinct.filter((found) => !isQuotedPass(found))
  if (first === undefined) return Either.left("it gave no verdict of its own")
  return second === undefined ? judgementOf(first, redact) : Either.left("it gave several different verdicts")
}
