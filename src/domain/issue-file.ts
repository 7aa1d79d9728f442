import * as Either from "effect/Either"
import * as S from "effect/Schema"
import { Difficulty } from "./envelope.ts"
import type { Issue } from "./issue.ts"
import { decodeTyped, oneLine } from "./text.ts"
import { readTyped } from "./typed-yaml.ts"

const MAX_FRONT_MATTER_CHARS = 16_000

const Word = S.optional(S.String)
const List = S.optional(S.Array(S.String))

const FrontMatter = S.Struct({
  title: Word,
  labels: List,
  label: List,
  difficulty: S.optional(Difficulty),
  depends_on: List,
  plan_id: Word,
  plan_unit: Word,
  wayfinder_id: Word,
  knowledge_anchor: Word,
})

const OPENING_FENCE = /^---+[ \t]*\n(?=\s*(?:---|(?:#[^\n]*\n\s*)*["']?[\p{L}\p{N}_. -]{1,40}["']?[:：]))/u
const CLOSING_FENCE = /^(?:---+|\.\.\.)[ \t]*$/m

const WAITS_FOR = /^([ \t]*)(?:depends(?:[ _-]?on)?|dependencies|blocked[ _-]?by)[ \t]*:/im
const LIST_ENTRY = /^[ \t]*(?:depends_on|labels?)[ \t]*:.*(?:\n[ \t]*-.*)*/gim

/** People type `title: Fix: the parser` and `depends_on: #3 #4`, which YAML would refuse or read as a comment. */
const asTyped = (yaml: string): string =>
  yaml
    .replace(/^([a-z_]+)(?:：|:(?=[^\s/]))/gim, "$1: ")
    .replace(/^([ \t]*title[ \t]*:)[ \t]*(\S.*)$/im, (line, key: string, rest: string) => {
      const value = rest.trim()
      return /^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[|>][+-]?)$/.test(value) ? line : `${key} ${JSON.stringify(value)}`
    })
    .replace(WAITS_FOR, "$1depends_on:")
    .replace(LIST_ENTRY, (entry) => entry.replace(/(?<=\w) +#(?=\w)/g, ", ").replace(/(?<!\w)#(?=\w)/g, ""))

const namesIn = (items: ReadonlyArray<string>): ReadonlyArray<string> =>
  items.flatMap((item) => item.split(/[,;，、]/).map((name) => name.trim())).filter((name) => name !== "")

const split = (
  text: string,
): Either.Either<{ readonly front: typeof FrontMatter.Type; readonly body: string }, string> => {
  const opening = OPENING_FENCE.exec(text.slice(0, MAX_FRONT_MATTER_CHARS))
  if (opening === null) return Either.right({ front: {}, body: text })
  const rest = text.slice(opening[0].length)
  const closing = CLOSING_FENCE.exec(rest)
  if (closing === null) return Either.left("its front matter has no closing --- line")
  if (closing.index > MAX_FRONT_MATTER_CHARS)
    return Either.left(`its front matter is over ${MAX_FRONT_MATTER_CHARS} characters`)
  // The line put first makes YAML's line numbers the file's.
  return Either.mapBoth(
    readTyped(`\n${asTyped(rest.slice(0, closing.index))}`, FrontMatter, {
      unknownKeys: "ignore",
      itemsOf: (names) => [names],
    }),
    {
      onLeft: (problem) => `in its front matter, ${problem}`,
      onRight: (front) => ({ front, body: rest.slice(closing.index + closing[0].length) }),
    },
  )
}

const HIDDEN_COMMENT = /^<!--[^]*?(?:-->|(?![^]))/gm

/** The first heading outside code and comments, else the first line with a word in it. */
const titleIn = (body: string): string => {
  const lines = body.replace(HIDDEN_COMMENT, "").split("\n")
  const first = lines.findIndex((line) => /[^\s=*_`~#-]/.test(line))
  let fenced = false
  for (const [index, line] of lines.entries()) {
    if (/^\s*(?:```|~~~)/.test(line)) fenced = !fenced
    else if (fenced || line.trim() === "") continue
    else if ((index === first ? /^\s*(?:#{1,6}\s+\S|#+\p{L})/u : /^ {0,3}#{1,6}\s+\S/).test(line))
      return line.trim().replace(/^#+|\s#{1,6}$/g, "")
    else if ((index === first ? /^(?:={3,}|-{3,})$/ : /^={3,}$/).test(lines[index + 1]?.trim() ?? "")) return line
  }
  return lines[first] ?? ""
}

/** A local issue file, or what is wrong with it. */
export const parseIssueFile = (id: string, bytes: Uint8Array): Either.Either<Issue, string> =>
  Either.gen(function* () {
    const text = yield* decodeTyped(bytes)
    const { front, body } = yield* split(text.trimStart())
    const title = oneLine(front.title ?? titleIn(body))
    if (title === "") return yield* Either.left("it is empty; write a title and what should change")
    return {
      id,
      title,
      body: body.trim(),
      labels: namesIn([...(front.labels ?? []), ...(front.label ?? [])]).map((label) => label.toLowerCase()),
      dependsOn: namesIn(front.depends_on ?? []).map((other) => other.replace(/\.md$/i, "").normalize()),
      difficulty: front.difficulty,
      planId: front.plan_id,
      planUnit: front.plan_unit,
      wayfinderId: front.wayfinder_id,
      knowledgeAnchor: front.knowledge_anchor,
    }
  })
