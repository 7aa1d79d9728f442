import { basename, dirname } from "node:path"
import { StringDecoder } from "node:string_decoder"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { NO_TRANSCRIPT, type Preset, type Transcript } from "../../domain/agents/preset.ts"
import { parseJson } from "../../domain/json.ts"
import type { Unavailable } from "../../services/errors.ts"
import { LocalStore } from "../../services/local-store.ts"
import { readUntrusted } from "../untrusted-files.ts"

const MAX_LINE = 2_000_000
const TOO_LONG = "[a line too long to keep]"
const KEPT = 1_000_000
const MAX_RESULT_BYTES = 1_000_000

/** Calls `onLine` with each line of a stream. A line that is too long to hold is replaced by a notice. */
const lineReader = (onLine: (line: string) => void): { write: (chunk: Buffer) => void; end: () => void } => {
  const decoder = new StringDecoder()
  let line: string | null = ""
  const finish = (): void => {
    onLine(line ?? TOO_LONG)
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
  /** The answer is its output, and a line of that was too long to keep. */
  readonly answerCut: boolean
  readonly stdout: string
  readonly stderr: string
}

export interface Listener {
  readonly onStdout: (chunk: Buffer) => void
  readonly onStderr: (chunk: Buffer) => void
  readonly soFar: () => Transcript
  /** Once the agent has gone. */
  readonly end: () => Heard
}

/** What a CLI that prints no events has said: its output is its answer, and a preset adds a result. */
const printedBy = (preset: Preset | null, answer: string, resultFile: string | undefined): Transcript => {
  const transcript = { ...NO_TRANSCRIPT, answer }
  if (preset === null || resultFile === undefined) return transcript
  const result = readUntrusted(dirname(resultFile), basename(resultFile), MAX_RESULT_BYTES)?.bytes.toString() ?? ""
  return Option.match(parseJson(result), { onNone: () => transcript, onSome: (it) => preset.read(transcript, it) })
}

/** Reads an agent's output as it comes, in bounded memory. A custom command has no preset. */
export const listen = (
  preset: Preset | null,
  resultFile: string | undefined,
  onEvent: (transcript: Transcript, before: Transcript) => void = () => {},
): Listener => {
  const [stdout, stderr] = [tail(), tail()]
  let transcript = NO_TRANSCRIPT
  let answerCut = false
  const out = lineReader((line) => {
    if (preset?.noise?.test(line)) return
    stdout.add(line)
    answerCut ||= line === TOO_LONG && preset?.prints !== "events"
    if (preset?.prints !== "events" || !line.startsWith("{")) return
    const before = transcript
    transcript = preset.read(before, Option.getOrNull(parseJson(line)))
    onEvent(transcript, before)
  })
  const err = lineReader(stderr.add)
  const end = (): Heard => {
    out.end()
    err.end()
    const printed = stdout.text()
    return {
      transcript: preset?.prints === "events" ? transcript : printedBy(preset, printed, resultFile),
      answerCut,
      stdout: printed,
      stderr: stderr.text(),
    }
  }
  let heard: Heard | undefined
  return { onStdout: out.write, onStderr: err.write, soFar: () => transcript, end: () => (heard ??= end()) }
}

/** An agent that printed nothing has no log. */
export const storeLog = (
  ref: string,
  { stdout, stderr }: Heard,
  redact: (text: string) => string,
): Effect.Effect<void, Unavailable, LocalStore> => {
  const log = redact([stderr, stdout].filter(Boolean).join("\n\n"))
  return log === "" ? Effect.void : Effect.flatMap(LocalStore, (store) => store.write(ref, `${log}\n`))
}
