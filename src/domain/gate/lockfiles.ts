import { addedLines, type Edit, type Line } from "./patch.ts"

const PUBLIC_REGISTRY =
  /^(?:registry\.(?:npmjs\.org|yarnpkg\.com)|pypi\.org|files\.pythonhosted\.org|index\.crates\.io|rubygems\.org)$/
const CRATES_INDEX = "registry+https://github.com/rust-lang/crates.io-index"

const SOURCE_KEY = /\b(?:resolved|resolution|tarball|source|url|registry|remote)\b/
/** Packages have such names too: `locate-path: 5.0.0` and `simple-git: 3.0.0` name no source. */
const NOT_A_REGISTRY =
  /\b(?:file|link|portal|patch|github|git|ssh):\S|\bgit\+|"link": true|(?<![\w/-])(?:path|directory|git) ?[=:] (?!["']?[\^~<>=]*\d+\.\d)/
/** Yarn patches a few packages by itself, such as TypeScript. */
const YARNS_OWN_PATCH =
  /@patch:(?:typescript|resolve|fsevents)@(?:npm%3A)?[\^~\d][^#\s"]{0,60}#(?:optional!|~)?builtin<compat\/\w+>(?=::|[",])/g
const NOTICE = /^\s*"?deprecated"?: /
const SOURCE_FIELD = /"(?:resolved|link)"/
const URL_HOST = /https?:\/\/(?:[^/@\s]{1,200}@)?([\w.:-]+)/g

const hostsOf = (text: string): ReadonlyArray<string> => [...text.matchAll(URL_HOST)].map((found) => found[1] ?? "")

/** npm and yarn install whatever tarball an entry names, even another package's. */
const isAnotherPackage = (lines: ReadonlyArray<string>, { text, number }: Line): boolean => {
  const named = /\/((?:@[^/]+\/)?[^/]+)\/-\/[^/]+\.tgz/.exec(text.slice(0, 1000))?.[1]
  if (named === undefined) return false
  const above = lines.slice(Math.max(0, number - 6), number - 1)
  const entry = above.slice(above.findLastIndex((line) => /[{:]\s*$/.test(line))).join("\n")
  // The entry names its package in its key or, for an alias, after `npm:` or in `name`.
  return ![`/${named}"`, `"${named}"`, `${named}@`].some((spelling) => entry.includes(spelling))
}

const goModRedirect = (after: ReadonlyArray<string>, added: ReadonlyArray<Line>): Line | undefined =>
  added.find(({ number }) => /=>|^\s*(?:replace|godebug|ignore)\b/.test(after[number - 1]?.split("//")[0] ?? ""))

/** The first added line of a lock or a list of dependencies that takes one from somewhere new. */
export const repointedLine = (
  path: string,
  before: string,
  after: string,
  edits: ReadonlyArray<Edit>,
): Line | undefined => {
  const lines = after.split("\n")
  const old = new Set(before.split("\n").map((line) => line.trim()))
  const added = addedLines(edits).filter(({ text }) => !old.has(text.trim()))
  if (path.endsWith("go.mod")) return goModRedirect(lines, added)
  if (/\.(?:txt|in)$/.test(path))
    return added.find(({ text }) => /^\s*(?:-(?!r |-hash)|[./])|@|\/|\.(?:whl|zip|gz)\b/.test(text.split("#")[0] ?? ""))
  const known = new Set([...old].filter((line) => /resol|tarball|source|registry/.test(line)).flatMap(hostsOf))
  return added.find((line) => {
    const { text, number } = line
    if (NOTICE.test(text) && !SOURCE_FIELD.test(text)) return false
    if (NOT_A_REGISTRY.test(text.replace(YARNS_OWN_PATCH, ""))) return true
    if (!SOURCE_KEY.test(text) || text.includes(CRATES_INDEX)) return false
    // In npm's lock a bare `url` is a funding link.
    if (path.endsWith(".json") && !text.includes('"resolved"')) return false
    if (isAnotherPackage(lines, { text, number })) return true
    return hostsOf(text).some((host) => !known.has(host) && !PUBLIC_REGISTRY.test(host))
  })
}
