import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js"
import * as Either from "effect/Either"

/** At most `limit` characters, with a mark where it was cut. Redact first: half a token no longer looks like one. */
export const bounded = (text: string, limit: number): string =>
  text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`

/** One line with no control characters, so that it cannot move a terminal's cursor or forge a line of a log. */
export const oneLine = (text: string): string => text.replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ").trim()

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`

/** A file that a person typed, as text with `\n` line ends. UTF-8, or UTF-16 with its byte order mark. */
export const decodeTyped = (bytes: Uint8Array): Either.Either<string, string> =>
  Either.try({
    try: () => new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n"),
    catch: () => "it is not UTF-8 text; save it again as UTF-8",
  })

/** What a tool printed, or a file of the repository. Bytes that are not UTF-8 become replacement characters. */
export const decodeLossy = (bytes: Uint8Array): string => new TextDecoder().decode(bytes)
