import * as Option from "effect/Option"
import { textAt, valueAt } from "./agents/preset.ts"
import type { Finding, SensorReading, Severity } from "./evidence.ts"
import { parseJson } from "./json.ts"
import { bounded, oneLine, plural } from "./text.ts"

const MAX_FINDINGS = 50
const MAX_LINE = 2000
const MAX_SUMMARY = 500

const SEVERITIES: ReadonlyArray<Severity> = ["CRITICAL", "HIGH", "MEDIUM", "LOW"]
const BULLET = /^(?:[-*+] |\d{1,3}[.)] )?(?:\[(critical|high|medium|low)\]:?|(critical|high|medium|low) ?[:—–-]) ?(.+)/i
const VERDICT =
  /^(?:#+ )?(?:(?:final )?verdict: )?(approved? with nits|approved?|request(?:ed)? changes|changes requested)(?:$| ?[.:,;!(—–-])/i
const PLACE = /^([^\s:]+):\d/

/** The first that fits names a finding's class. */
const CLASSES = Object.entries({
  security: /inject|secret|credential|\bxss\b|traversal|sanitis|sanitiz|unauthori|vulnerab/i,
  concurrency: /\brace\b|deadlock|concurren|\bawait/i,
  unused_code: /unused|dead code|unreachable|never used/i,
  types: /\btypes?\b|narrow|\bcast\b|\bnull\b|undefined/i,
  error_handling: /\berrors?\b|exception|\bthrow|\bcatch|swallow/i,
  tests: /\btest|\bassert|coverage/i,
  performance: /\bslow|quadratic|performance|\bleak/i,
  style: /\bnit\b|naming|typo|comment|format/i,
})

const findingOf = (severity: string, file: string | null, text: string): Finding => ({
  severity: SEVERITIES.find((known) => known === severity.toUpperCase()) ?? "MEDIUM",
  class: CLASSES.find(([, words]) => words.test(text.replace(file ?? "", "")))?.[0] ?? "correctness",
  file: file && bounded(file.replace(/^\.\//, ""), MAX_SUMMARY),
  summary: bounded(oneLine(text), MAX_SUMMARY),
})

const inBullet = (line: string): ReadonlyArray<Finding> => {
  const [, bracketed, bare, text] = BULLET.exec(line) ?? []
  if (text === undefined || /^(?:none|n\/a|0)\W*$/i.test(text)) return []
  return [findingOf(bracketed ?? bare ?? "", PLACE.exec(text)?.[1] ?? null, text)]
}

const inJson = (block: string): ReadonlyArray<Finding> => {
  const parsed = Option.getOrNull(parseJson(block.replace(/^json/, "")))
  const items = valueAt(parsed, "findings") ?? parsed
  return (Array.isArray(items) ? items : [])
    .filter((item) => textAt(item, "summary") !== "")
    .map((item) =>
      findingOf(
        textAt(item, "severity"),
        textAt(item, "file") || null,
        `${textAt(item, "summary")} ${textAt(item, "failure_scenario")}`.slice(0, MAX_LINE),
      ),
    )
}

export const unread = (status: "skipped" | "unavailable", reason: string): SensorReading => ({
  status,
  reason: bounded(oneLine(reason), MAX_SUMMARY),
  findings: [],
})

/** A review's prose, already redacted, as a reading. Entire exits 0 even when its model was never reached. */
export const readReview = (output: string, changed: ReadonlyArray<string>): SensorReading => {
  const lines = output.split("\n").map((line) => oneLine(line.slice(0, MAX_LINE).replace(/\*\*|`/g, "")))
  const all = [...lines.flatMap(inBullet), ...output.split("```").flatMap(inJson)]
  const paths = new Set(changed.flatMap((path) => [path, path.replace(/.*\//, "")]))
  const relevant = all.filter(({ file }) => file === null || paths.has(file) || paths.has(file.replace(/.*\//, "")))
  const findings = [...new Map(relevant.map((found) => [`${found.file} ${found.summary}`, found])).values()].toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  )
  if (findings.length > 0) {
    const kept = findings.length > MAX_FINDINGS ? `, of which the gravest ${MAX_FINDINGS} are kept` : ""
    const reason = `${plural(findings.length, "finding")}${kept}`
    return { status: "findings", reason, findings: findings.slice(0, MAX_FINDINGS) }
  }
  const failed = lines.find((line) => /^Failed\b|^_cancelled_$/.test(line))
  if (failed !== undefined) return unread("unavailable", `Its reviewer did not finish: ${failed}`)
  const verdicts = lines.filter((line) => VERDICT.test(line))
  const objection = verdicts.find((line) => /request/i.test(VERDICT.exec(line)?.[1] ?? ""))
  if (objection !== undefined)
    return { status: "findings", reason: "it asks for changes", findings: [findingOf("", null, objection)] }
  if (verdicts.length > 0) return { status: "pass", reason: "it approves", findings: [] }
  const said = lines.findLast((line) => line !== "" && !/^\d+ agent\(s\) done/.test(line))
  return unread("unavailable", `It gave no verdict and no findings. ${said === undefined ? "" : `It said: ${said}`}`)
}
