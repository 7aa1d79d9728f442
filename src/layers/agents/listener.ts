import { StringDecoder } from "node:string_decoder"
import * as Option from "effect/Option"
import { NO_TRANSCRIPT, type Preset, type Transcript } from "../../domain/agents/preset.ts"
import { parseJson } from "../../domain/json.ts"

const MAX_LINE = 8_000_000
const KEPT = 1_000_000

/** Calls `onLine` with each line of a stream. A line that is too long to hold is replaced by a notice. */
const lineReader = (onLine: (line: string) => void): { write: (chunk: Buffer) => void; end: () => void } => {
  const decoder = new StringDecoder()
  let line: string | null = ""
  const finish = (): void => {
    onLine(line ?? "[a line too long to keep]")
    line = ""
  }
  return {
    write: (chunk) =>
      decoder
        .write(chunk)
        .split("\n")
        .forEach((piece, index) => {
          if (index > 0) finish()
          line = line === null || line.length + piece.length > MAX_LINE ? null : line + piece
        }),
    end: () => (line === "" ? undefined : finish()),
  }
}

/** The last lines of a stream. Only whole lines are dropped, so that no credential is cut in two before redaction. */
const tail = (): { add: (line: string) => void; text: () => string } => {
  let lines: Array<string> = []
  let size = 0
  let dropped = false
  const trim = (): void => {
    let first = 0
    for (; size > KEPT && first < lines.length - 1; first++) size -= (lines[first]?.length ?? 0) + 1
    dropped ||= first > 0
    lines = lines.slice(first)
  }
  return {
    add: (line) => {
      lines.push(line)
      if ((size += line.length + 1) > 2 * KEPT) trim()
    },
    text: () => {
      trim()
      return (dropped ? "[earlier output was dropped]\n" : "") + lines.join("\n")
    },
  }
}

export interface Heard {
  readonly transcript: Transcript
  readonly stdout: string
  readonly stderr: string
}

export interface Listener {
  readonly onStdout: (chunk: Buffer) => void
  readonly onStderr: (chunk: Buffer) => void
  readonly end: () => Heard
}

/** Reads an agent's output as it comes, in bounded memory. A custom command has no preset, and prints its answer. */
export const listen = (preset: Preset | null, onEvent: (transcript: Transcript) => void = () => {}): Listener => {
  const [stdout, stderr] = [tail(), tail()]
  let transcript = NO_TRANSCRIPT
  const out = lineReader((line) => {
    if (preset?.noise?.test(line)) return
    stdout.add(line)
    if (preset?.prints !== "events" || !line.startsWith("{")) return
    transcript = preset.read(transcript, Option.getOrNull(parseJson(line)))
    onEvent(transcript)
  })
  const err = lineReader(stderr.add)
  return {
    onStdout: out.write,
    onStderr: err.write,
    end: () => {
      out.end()
      err.end()
      const printed = stdout.text()
      return {
        transcript: preset?.prints === "events" ? transcript : { ...transcript, answer: printed },
        stdout: printed,
        stderr: stderr.text(),
      }
    },
  }
}
