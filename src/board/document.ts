import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { packageFile } from "../layers/files.ts"
import type { Board } from "./model.ts"

const STYLE_SHEETS = ["base", "lanes", "route", "insights"]

const asset = (...path: ReadonlyArray<string>): string => readFileSync(packageFile(...path), "utf8")

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`

/** Nothing runs but our own script, no string becomes markup, and only the live board may call anyone: itself. */
const policyFor = (script: string, style: string, live: boolean): string =>
  [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "img-src data:",
    ...(live ? ["connect-src 'self'"] : []),
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join("; ")

/** The whole page. Text from routes appears only as JSON in which no `<` is left, or in packs of base64. */
export const documentOf = (board: Board, packs: ReadonlyArray<string>): Buffer => {
  const script = asset("dist", "board", "page.js")
  const style = STYLE_SHEETS.map((name) => asset("assets", "board", `${name}.css`)).join("")
  const head = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policyFor(script, style, board.live)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="color-scheme" content="light dark">
<title>School board</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(asset("assets", "board", "logo.svg"))}">
<style>${style}</style>
</head>
<body>
<div id="app"></div>
<noscript>The board needs JavaScript. In a terminal, <code>school status</code> tells the same story.</noscript>
<script type="application/json" id="board">${JSON.stringify(board).replaceAll("<", "\\u003c")}</script>
`
  const packed = packs.map((pack, index) => `<script type="application/gzip" id="pack-${index}">${pack}</script>\n`)
  // Joined as text, one character outside Latin-1 would double the size of every pack.
  return Buffer.concat(
    [head, ...packed, `<script>${script}</script>\n</body>\n</html>\n`].map((part) => Buffer.from(part)),
  )
}
