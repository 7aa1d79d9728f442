import { createRequire } from "node:module"
import measure from "fast-string-truncated-width"
import type * as Wrapping from "fast-wrap-ansi"
import picocolors from "picocolors"
import { SIGNS, type Tone } from "../../domain/story/words.ts"
import { bounded } from "../../domain/text.ts"
import { isInteractive, plain, withoutWorkflowCommands } from "./plain.ts"

const PIPED_WIDTH = 80
const WIDEST = 110
// Wrapping is quadratic in a long run of text without spaces, such as Japanese.
const LONGEST_LINE = 4000

const TONE_COLORS = {
  good: "green",
  bad: "red",
  attention: "yellow",
  unchecked: "magenta",
  active: "cyan",
  quiet: "dim",
} as const satisfies Record<Tone, string>

/** Lays text out for one stream. Text that we did not write goes through `plain` first, or through `excerpt`. */
export interface Terminal {
  readonly width: number
  readonly bold: (text: string) => string
  readonly paint: (tone: Tone, text: string) => string
  /** The tone's sign, in its colour. One column wide. */
  readonly sign: (tone: Tone) => string
  /** Wraps to the width. The first line starts with `lead`, and the others line up under its end. */
  readonly wrap: (lead: string, text: string) => string
  /** Several lines of a diff or a tool's output, made safe, each after `lead`. */
  readonly excerpt: (lead: string, text: string) => string
}

export const widthOf = (text: string): number => measure(text).width

/** The library loads Unicode's segmentation rules as it is imported, and most text fits without it. */
const wrapAnsi: typeof Wrapping.wrapAnsi = (text, columns, options) =>
  widthOf(text) <= columns
    ? options?.trim === false
      ? text
      : text.trim()
    : (createRequire(import.meta.url)("fast-wrap-ansi") as typeof Wrapping).wrapAnsi(text, columns, options)

const isSet = (name: string): boolean => (process.env[name] ?? "") !== ""

export const terminalOf = (stream: NodeJS.WriteStream = process.stdout): Terminal => {
  const coloured = isSet("FORCE_COLOR") ? process.env["FORCE_COLOR"] !== "0" : isInteractive(stream)
  const colors = picocolors.createColors(coloured && !isSet("NO_COLOR"))
  const width = Math.min(stream.columns || PIPED_WIDTH, WIDEST)
  const paint = (tone: Tone, text: string): string => colors[TONE_COLORS[tone]](text)
  const fold = (lead: string, text: string, trim: boolean): Array<string> =>
    text
      .split("\n")
      .flatMap((line) =>
        wrapAnsi(bounded(line, LONGEST_LINE), Math.max(width - widthOf(lead), 10), { hard: true, trim }).split("\n"),
      )
  return {
    width,
    bold: colors.bold,
    paint,
    sign: (tone) => paint(tone, SIGNS[tone]),
    wrap: (lead, text) => withoutWorkflowCommands(lead + fold(lead, text, true).join(`\n${" ".repeat(widthOf(lead))}`)),
    excerpt: (lead, text) =>
      withoutWorkflowCommands(
        fold(lead, plain(text, { keepLines: true }), false)
          .map((line) => lead + line)
          .join("\n"),
      ),
  }
}

/** Text without colour, in exactly this many columns: cut with an ellipsis, or padded. */
export const fit = (text: string, columns: number): string => {
  // The measuring library's own cut is too late where narrow letters of two scripts meet.
  const firstRow = (): string =>
    wrapAnsi(text.slice(0, 4 * WIDEST), Math.max(columns - 1, 2), { hard: true, trim: false, wordWrap: false }).replace(
      /\n.*/s,
      "",
    )
  const head = (): string => (/^[ -~]*$/.test(text) ? text.slice(0, Math.max(columns - 1, 2)) : firstRow())
  const cut = widthOf(text) <= columns ? text : `${head()}…`
  return cut + " ".repeat(Math.max(columns - widthOf(cut), 0))
}
