import { type Issue, MAX_ISSUE_BYTES } from "../issue.ts"
import { bounded } from "../text.ts"
import type { Remark } from "./commands.ts"

type Fields = Pick<
  Issue,
  "dependsOn" | "difficulty" | "bdId" | "planId" | "planUnit" | "wayfinderId" | "knowledgeAnchor"
>

const DIFFICULTIES = ["easy", "medium", "hard", "diploma"] as const

const valuesOf = (body: string, key: string): ReadonlyArray<string> =>
  [...body.matchAll(new RegExp(String.raw`^[-* ]{0,4}(?:\[[ x]\] \*{0,2})?${key}[*: \t]{1,8}(\S.{0,500})`, "gim"))].map(
    ([, value = ""]) => value.trim(),
  )

const DEPENDS = "(?:depends[ _-]?on|blocked[ _-]?by)"
// The words alone, as a heading or an issue form's label, and below them lines that each open with a number.
const LISTED = new RegExp(
  String.raw`^[#* ]{0,8}${DEPENDS}[*: ]{0,8}\n{1,2}((?:(?: {0,3}[-*+] (?:\[[ x]\] )?)?#\d.{0,500}\n?){1,100})`,
  "gim",
)

/** What an issue's text says of itself, in lines such as `plan_id: P-7` or `Depends on #3, #4`. */
export const fieldsIn = (body: string): Fields => {
  const field = (key: string): string | undefined =>
    valuesOf(body, String.raw`${key.replace("_", "[ _-]?")}(?=\*{0,2}:)`)[0]?.replace(/^["'`]|["'`]$/g, "")
  const listed = [...body.matchAll(LISTED)].flatMap(([, lines = ""]) => lines.match(/#.*/g) ?? [])
  const dependsOn = [...valuesOf(body, DEPENDS), ...listed].flatMap((list) => {
    // Only a leading run of numbers: "Depends on the 3 parsers" and "other/repo#3" name none of our issues.
    const numbers = /^\[?(?:#\d+\b(?:[ ,]|and)*)+|^\[?(?:\d+\b[ ,]*)+\]?$/.exec(list)?.[0]
    return numbers?.match(/\d+/g) ?? []
  })
  return {
    dependsOn: [...new Set(dependsOn)],
    difficulty: DIFFICULTIES.find((level) => level === field("difficulty")?.toLowerCase()),
    bdId: field("bd_id"),
    planId: field("plan_id"),
    planUnit: field("plan_unit"),
    wayfinderId: field("wayfinder_id"),
    knowledgeAnchor: field("knowledge_anchor"),
  }
}

const DISCUSSION_LIMIT = MAX_ISSUE_BYTES / 10

/** The issue with its comments below its text. If they are too long, the newest are kept and the gap is marked. */
export const discussed = (issue: Issue, remarks: ReadonlyArray<Remark>): Issue => {
  const kept: Array<string> = []
  let room = DISCUSSION_LIMIT
  for (const { by, text } of remarks.toReversed()) {
    const section = bounded(`## Comment by ${by}\n\n${text.trim()}`, DISCUSSION_LIMIT)
    if ((room -= section.length) < 0) break
    kept.unshift(section)
  }
  const gap = kept.length < remarks.length ? [`(${remarks.length - kept.length} earlier comments are left out.)`] : []
  return { ...issue, body: [issue.body, ...gap, ...kept].join("\n\n") }
}
