import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { promisify } from "node:util"
import { gzip } from "node:zlib"
import type { Route } from "../domain/route/route.ts"
import { packageFile } from "../layers/files.ts"
import { type Board, PACK_SIZE } from "./model.ts"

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

/** The routes' journals, compressed on other threads, as elements that a browser does not parse. */
export const packJournals = async (routes: ReadonlyArray<Route>): Promise<string> => {
  const packs = Array.from({ length: Math.ceil(routes.length / PACK_SIZE) }, async (_, index) => {
    const journals = routes.slice(index * PACK_SIZE, (index + 1) * PACK_SIZE).map(({ events }) => events)
    const packed = await promisify(gzip)(JSON.stringify(journals), { level: 1, chunkSize: 1 << 18 })
    return `<script type="application/gzip" id="pack-${index}">${packed.toString("base64")}</script>`
  })
  return (await Promise.all(packs)).join("\n")
}

/** The whole page. Text from routes appears only as JSON in which no `<` is left. */
export const documentOf = (board: Board, packs: string): string => {
  const script = asset("dist", "board", "page.js")
  const style = STYLE_SHEETS.map((name) => asset("assets", "board", `${name}.css`)).join("")
  return `<!doctype html>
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
${packs}
<script>${script}</script>
</body>
</html>
`
}
