// Just enough lexing to tell comments and strings from code. A token that is never closed runs to its end, so no
// pattern backtracks.
const quoted = (quote: string, stop = String.raw`\n`): string =>
  String.raw`${quote}[^${quote}\\${stop}]*(?:\\[^][^${quote}\\${stop}]*)*${quote}?`

const SLASH_COMMENTS = String.raw`(//.*|/\*[^]*?(?:\*/|$))`
const TRIPLE_QUOTED = String.raw`"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)`
const DOCSTRING = String.raw`(?="""|''')(?<=^\s{0,200}|:[ \t\r]{0,9}\n[ \t]{0,80}r?)(?:${TRIPLE_QUOTED})`

const lexer = (...tokens: ReadonlyArray<string>): RegExp => new RegExp(tokens.join("|"), "g")

/** In each, the first group is a comment and any other match is a string. */
const LEXERS: ReadonlyArray<readonly [RegExp, RegExp]> = [
  [/\.[cm]?[jt]sx?$/, lexer(SLASH_COMMENTS, String.raw`\\.`, quoted('"'), quoted("'"), quoted("`", ""))],
  [/\.go$/, lexer(SLASH_COMMENTS, quoted('"'), quoted("'"), "`[^`]*`?")],
  [
    /\.rs$/,
    lexer(
      SLASH_COMMENTS,
      String.raw`\bb?r(#{0,9})"[^]*?(?:"\2|$)`,
      quoted('"', ""),
      String.raw`'(?:\\.[^']{0,8}|[^'\\])'`,
    ),
  ],
  [/\.pyi?$/, lexer(`(#.*|${DOCSTRING})`, TRIPLE_QUOTED, quoted('"'), quoted("'"))],
]

/** Comments that a compiler, a linter or a runner obeys. */
const DIRECTIVE = /^#!|^\/\/go:|\+build|@ts-|@(?:jest|vitest)-|lint|noqa|type: ?ignore|pragma|(?:istanbul|[cv]8) ignore/

const blank = (text: string): string => text.replace(/[^\n]/g, " ")

const rewrite = (path: string, text: string, each: (token: string, isComment: boolean) => string): string => {
  const tokens = LEXERS.find(([extension]) => extension.test(path))?.[1]
  return tokens === undefined ? text : text.replace(tokens, (token, comment) => each(token, comment !== undefined))
}

/** Blanks the comments, keeping every offset and line number. An unknown language is left as it is. */
export const withoutComments = (path: string, text: string): string =>
  rewrite(path, text, (token, isComment) => (isComment && !DIRECTIVE.test(token.slice(0, 80)) ? blank(token) : token))

/** Blanks comments and strings, so that every bracket left is a real one. */
export const skeleton = (path: string, text: string): string => rewrite(path, text, blank)

const codeLines = (path: string, text: string): string =>
  withoutComments(path, text)
    .split("\n")
    .map((line) => line.trimEnd())
    .filter((line) => line !== "")
    .join("\n")

/** Whether two versions of a file differ only in comments and blank lines. */
export const sameCode = (path: string, a: string, b: string): boolean => codeLines(path, a) === codeLines(path, b)

export const ASSERTION =
  /\b(?:debug_)?assert\w*|\bexpect\s*[.(]|\.should\b|\bpytest\.(?:raises|fail|warns)|\brequire\.[A-Z]|\b(?:s?t|s2t|tt)\.(?:Error|Fatal|Fail|ok|not|is|true|false|equal|same|deep|strict|throws|doesNot|match|error)/

export const TEST_DECLARATION =
  /(?<![\w.])(?:(?:s?t\.)?test|it|specify)(?:\.\w+)*\s*\(\s*["'`[]|\bdef test|\bfunc (?:Test|Example|Fuzz)|\bt\.Run\(|#\[(?:\w+::)?test\b/

const TEST_TITLE =
  /(?<![\w.])(?:test|it|specify)\(\s*(["'`])(.{1,200}?)\1|\b(?:def|func) ([tT]est\w*)\(|#\[(?:\w+::)?test\]\s*(?:async )?fn (\w+)/g

/** The titles of the tests that a text plainly declares. */
export const testTitles = (text: string): ReadonlyArray<string> =>
  Array.from(text.matchAll(TEST_TITLE), ([, , title, named, rust]) => title ?? named ?? rust ?? "")
