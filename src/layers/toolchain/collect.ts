import { closeSync, openSync, readSync, realpathSync, rmSync } from "node:fs"
import { isAbsolute, join, relative } from "node:path"
import { stripVTControlCharacters } from "node:util"
import * as Effect from "effect/Effect"
import { matcherOf } from "../../domain/toolchain/globs.ts"
import { cargoReader } from "../../domain/toolchain/results/cargo.ts"
import { goReader, goTranscript } from "../../domain/toolchain/results/go.ts"
import { splitLines } from "../../domain/toolchain/results/lines.ts"
import { recordReader } from "../../domain/toolchain/results/records.ts"
import {
  combined,
  type LineReader,
  type Results,
  type TestResult,
  TOO_MANY,
} from "../../domain/toolchain/results/result.ts"
import { locateGo, locateRust } from "../../domain/toolchain/results/sources.ts"
import { tapLineReader, type TapLines } from "../../domain/toolchain/results/tap-lines.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { CommandRun } from "../../services/toolchain.ts"
import { onDisk } from "../files.ts"
import { plainPath } from "../sandbox/paths.ts"
import { checkoutTree, filesUnder, isInstalled, sizeWithin } from "./checkout-tree.ts"

const LARGEST_RECORDS = 256 << 20
const LARGEST_REPORTS = 8 << 20
const UNREADABLE: Results = { tests: [], complete: false }

const streamFile = <A>(folder: string, name: string, reader: LineReader<A>): A => {
  const splitter = splitLines([reader])
  const size = Math.min(sizeWithin(folder, name) ?? 0, LARGEST_RECORDS)
  if (size > 0) {
    const file = openSync(join(folder, name), "r")
    const buffer = Buffer.allocUnsafe(1 << 16)
    for (let at = 0; at < size; at += buffer.length) splitter.write(buffer.subarray(0, readSync(file, buffer)))
    closeSync(file)
  }
  splitter.end()
  return reader.finish()
}

const parseTap = async ({ lines, overflowed }: TapLines): Promise<Results | null> => {
  if (overflowed) return TOO_MANY
  return lines.length === 0 ? null : (await import("../../domain/toolchain/results/tap.ts")).readTap(lines)
}

const readReports = async (checkout: string, paths: ReadonlyArray<string>): Promise<ReadonlyArray<Results>> => {
  if (paths.reduce((bytes, path) => bytes + (sizeWithin(checkout, path) ?? 0), 0) > LARGEST_REPORTS) return [TOO_MANY]
  const all: Array<Results> = []
  for (const path of paths) {
    const text = checkoutTree(checkout).text(path)
    all.push(
      text.trimStart().startsWith("<")
        ? (await import("../../domain/toolchain/results/junit.ts")).readJUnit(text)
        : ((await parseTap(streamFile(checkout, path, tapLineReader()))) ?? UNREADABLE),
    )
  }
  return all
}

export interface Sources {
  readonly checkout: string
  /** Where the runners' hooks write. */
  readonly folder: string
  /** Globs of the files that the command writes. */
  readonly reports: ReadonlyArray<string>
  /** Whether each kind of runner was told to leave tests out. */
  readonly narrows: { readonly hooked: boolean; readonly go: boolean; readonly cargo: boolean }
}

export interface Collector {
  readonly write: (chunk: Buffer) => void
  readonly finish: (run: CommandRun) => Effect.Effect<CommandRun, Unavailable>
}

/** Gathers one run's results. What it prints counts as TAP only if no better source exists, since a test can print too. */
export const collector = ({ checkout, folder, reports, narrows }: Sources): Collector => {
  const isReport = matcherOf(reports)
  const reportFiles = (): ReadonlyArray<string> =>
    reports.length === 0
      ? []
      : filesUnder(checkout, isInstalled)
          .filter((path) => isReport(path))
          .toSorted()
  // A report that was committed, or left by an earlier command, is not this run's.
  for (const path of reportFiles()) rmSync(join(checkout, path))
  const [go, cargo, tap] = [goReader(), cargoReader(), tapLineReader()]
  const output = splitLines([go, cargo, tap])
  const real = realpathSync(checkout)
  const plain = plainPath(real)
  const outside = (text: string): string => text.replaceAll(plain, real)
  const local = (text: string): string =>
    outside(stripVTControlCharacters(text))
      .replaceAll(`file://${real}/`, "")
      .replaceAll(`${real}/`, "")
      .replaceAll(real, ".")
  // Many tests share a file, and so one copy of its path.
  const files = new Map<string | undefined, string | undefined>()
  const portable = ({ name, status, file, line, message, wholeFile }: TestResult): TestResult => {
    if (file !== undefined && !files.has(file)) {
      const path = isAbsolute(file) ? relative(real, outside(file)) : file
      files.set(file, path.startsWith("../") ? undefined : path)
    }
    return {
      name: local(name),
      status,
      file: files.get(file),
      line,
      message: message && local(message).trim(),
      wholeFile,
    }
  }
  return {
    write: output.write,
    finish: (run) =>
      Effect.gen(function* () {
        output.end()
        const { results, printed, failedStep } = yield* onDisk(() => streamFile(folder, "records", recordReader()))
        const hooked = yield* onDisk(() => [
          ...(results === null ? [] : [results]),
          ...((sizeWithin(folder, "records") ?? 0) > LARGEST_RECORDS ? [TOO_MANY] : []),
          ...(printed.has("go") ? [locateGo(checkoutTree(checkout), go.finish())] : []),
          ...(printed.has("cargo") ? [locateRust(checkoutTree(checkout), cargo.finish())] : []),
        ])
        const paths = yield* onDisk(reportFiles)
        const sources = yield* Effect.promise(async () => {
          if (paths.length > 0) return readReports(checkout, paths)
          const printedTap = hooked.length > 0 || reports.length > 0 ? null : await parseTap(tap.finish())
          return printedTap === null ? hooked : [printedTap]
        })
        const { tests, complete, overflowed } = combined(sources)
        return {
          ...run,
          code: failedStep && run.code === 0 ? 1 : run.code,
          tests: sources.length === 0 ? null : tests.map(portable),
          complete: complete && run.complete && run.code !== null,
          overflowed,
          narrowed:
            (narrows.hooked && results !== null) ||
            (narrows.go && printed.has("go")) ||
            (narrows.cargo && printed.has("cargo")),
          output: local(printed.has("go") ? goTranscript(run.output) : run.output),
        }
      }),
  }
}
