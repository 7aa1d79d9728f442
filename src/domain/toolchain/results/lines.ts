import type { LineReader } from "./result.ts"

const LONGEST_LINE = 100_000

export interface Splitter {
  readonly write: (bytes: Uint8Array) => void
  readonly end: () => void
}

/** Feeds a stream to readers in whole lines. A line past the limit is dropped. */
export const splitLines = (readers: ReadonlyArray<LineReader<unknown>>): Splitter => {
  const decoder = new TextDecoder()
  let partial: string | null = ""
  const feed = (text: string): void => {
    for (const reader of readers) {
      if (!reader.wants(text)) continue
      for (const line of text.split(/\r?\n|\r$/)) if (line.length <= LONGEST_LINE) reader.read(line)
    }
  }
  return {
    write: (bytes) => {
      const text = decoder.decode(bytes, { stream: true })
      const last = text.lastIndexOf("\n")
      if (last >= 0) {
        feed(partial === null ? text.slice(text.indexOf("\n") + 1, last) : partial + text.slice(0, last))
        partial = ""
      }
      if (partial !== null) partial = partial.length > LONGEST_LINE ? null : partial + text.slice(last + 1)
    },
    end: () => feed(partial ?? ""),
  }
}
