import type { Issue } from "../issue.ts"
import { bounded } from "../text.ts"
import { best, type Query, queryOf, relevance } from "./relevance.ts"
import { type Terms, termsOfText } from "./terms.ts"

const PATH_WEIGHT = 0.6
// Tests, docs and changelogs repeat an issue's words more often than the code that must change.
const NOT_SOURCE = 0.35
const SHORTLIST = 150
const GENERATED = /(?:^|\/)(?:dist|vendor|node_modules|third_party)\/|\.(?:min\.\w+|map|svg|snap|lock)$/

const EXCERPT_LINES = 24
const EXCERPT_CHARS = 1400
const NAMED_CHARS = 8000
const MAX_SYMBOLS = 6

/** A commit's files, in three lists of one order. */
export interface IndexedFiles {
  readonly paths: ReadonlyArray<string>
  readonly pathTerms: ReadonlyArray<Terms>
  readonly textTerms: ReadonlyArray<Terms>
}

const openingOf = ({ title, body }: Pick<Issue, "title" | "body">): string => `${title}\n${body.slice(0, NAMED_CHARS)}`

const highest = (scores: Float64Array): number => {
  let top = 0
  for (let place = 0; place < scores.length; place++) top = Math.max(top, scores[place] ?? 0)
  return top
}

/** The files likeliest to need the change: those that the issue names by path, then by their words and their paths'. */
export const rankFiles = (
  issue: Pick<Issue, "title" | "body">,
  { paths, pathTerms, textTerms }: IndexedFiles,
  isSource: (path: string) => boolean,
  limit: number,
): ReadonlyArray<string> => {
  const query = queryOf(issue)
  const [scores, byPath] = [relevance(query, textTerms), relevance(query, pathTerms)]
  // A little is added so that a weak best match is not stretched into a strong one.
  const [textScale, pathScale] = [highest(scores) + 1, highest(byPath) + 3]
  const named = new Set(
    openingOf(issue)
      .match(/[\w@./-]+/g)
      ?.map((word) => word.replace(/^\.\/|\.$/, "")),
  )
  paths.forEach((path, place) => {
    scores[place] =
      (scores[place] ?? 0) / textScale + (PATH_WEIGHT * (byPath[place] ?? 0)) / pathScale + (named.has(path) ? 1 : 0)
  })
  const weighed: Array<{ readonly path: string; readonly score: number }> = []
  let favourites = 0
  for (const place of best(scores, SHORTLIST)) {
    const path = paths[place] ?? ""
    const favoured = named.has(path) || (isSource(path) && !GENERATED.test(path))
    weighed.push({ path, score: (scores[place] ?? 0) * (favoured ? 1 : NOT_SOURCE) })
    // Nothing further down can overtake these.
    if (favoured && ++favourites === limit) break
  }
  return weighed
    .sort((a, b) => b.score - a.score)
    .slice(0, limit)
    .map(({ path }) => path)
}

/** Some lines of a file, from `first`, which counts from 0. */
export const excerptAt = (path: string, lines: ReadonlyArray<string>, first: number, most = EXCERPT_LINES): string => {
  const shown = lines.slice(first, first + Math.min(most, EXCERPT_LINES))
  return `${path}, from line ${first + 1}:\n${bounded(shown.join("\n").trimEnd(), EXCERPT_CHARS)}`
}

/** The line at which the most relevant part of a file begins. */
export const bestLine = (query: Query, lines: ReadonlyArray<string>): number => {
  if (lines.length <= EXCERPT_LINES) return 0
  const step = EXCERPT_LINES / 3
  const blocks = Array.from({ length: Math.ceil(lines.length / step) }, (_, block) =>
    termsOfText(lines.slice(block * step, (block + 1) * step).join("\n"), "code"),
  )
  const scores = relevance(query, blocks)
  const [middle = 0] = best(
    scores.map((score, block) => 2 * score + (scores[block - 1] ?? 0) + (scores[block + 1] ?? 0)),
    1,
  )
  return Math.max(0, middle - 1) * step
}

/** The words of an issue that are written like code: `quoted`, called(), camelCase or snake_case. */
export const symbolsIn = (issue: Pick<Issue, "title" | "body">): ReadonlyArray<string> => {
  const words = [...openingOf(issue).matchAll(/(`?)([A-Za-z_]\w*)([`(]?)/g)]
  const names = words.flatMap(([, before, name = "", after]) =>
    name.length > 2 && name.length <= 80 && (before || after || /[a-z][A-Z]|[^_]_[^_]/.test(name)) ? [name] : [],
  )
  return [...new Set(names)].slice(0, MAX_SYMBOLS)
}
