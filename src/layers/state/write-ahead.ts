import { appendFileSync, mkdirSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import { jsonIn } from "../../domain/json.ts"
import { safeName } from "../../domain/names.ts"
import { linesOf, parseSegments, type Segment } from "../../domain/state/segments.ts"
import { entriesIn, ifPresent, readIfPresent, writeWhole } from "../files.ts"
import { randomId } from "./holder.ts"

/** What one claim has appended. Nothing else ever writes to it. */
export interface PendingFile {
  readonly path: string
  readonly token: string
  readonly size: number
  readonly segments: ReadonlyArray<Segment>
  readonly torn: number
}

export interface PendingDocuments {
  /** Undefined is a removal. */
  readonly values: ReadonlyMap<string, unknown>
  /** Call it once they are stored. */
  readonly forget: () => void
}

/** State that is not yet on the branch. It survives our death, and every process of the clone reads it. */
export interface WriteAhead {
  readonly append: (token: string, issue: string, segments: ReadonlyArray<Segment>) => void
  /** Of one issue, or of all. */
  readonly files: (issue?: string) => ReadonlyArray<PendingFile>
  readonly put: (path: string, value: unknown) => void
  readonly documents: () => PendingDocuments
}

interface Put {
  readonly path: string
  readonly value?: unknown
}

const namesIn = (folder: string, extension: string): ReadonlyArray<string> =>
  entriesIn(folder)
    .filter((name) => name.endsWith(extension))
    .sort()

const forgetAbsent = (cache: Map<string, unknown>, names: ReadonlyArray<string>): void => {
  const present = new Set(names)
  for (const name of cache.keys()) if (!present.has(name)) cache.delete(name)
}

export const makeWriteAhead = (root: string): WriteAhead => {
  const [journals, documents] = [join(root, "journal"), join(root, "documents")]
  const files = new Map<string, PendingFile>()
  const puts = new Map<string, Put | undefined>()

  const fileNamed = (name: string): ReadonlyArray<PendingFile> => {
    const path = join(journals, name)
    const known = files.get(name)
    if (known !== undefined && known.size === statSync(path, { throwIfNoEntry: false })?.size) return [known]
    const bytes = readIfPresent(path)
    if (bytes === null) return []
    const file = { path, token: name.split(".").at(-2) ?? "", size: bytes.length, ...parseSegments(bytes.toString()) }
    files.set(name, file)
    return [file]
  }

  return {
    append: (token, issue, segments) => {
      // The first line end parts these from whatever a failed write left.
      const write = (): void =>
        appendFileSync(join(journals, `${safeName(issue)}..${token}.jsonl`), `\n${linesOf(segments)}`)
      if (ifPresent(write) !== null) return
      mkdirSync(journals, { recursive: true })
      write()
    },
    files: (issue) => {
      const names = namesIn(journals, ".jsonl")
      forgetAbsent(files, names)
      const prefix = issue === undefined ? "" : `${safeName(issue)}..`
      return names.filter((name) => name.startsWith(prefix)).flatMap(fileNamed)
    },
    put: (path, value) => {
      // Numbered after the last one, not by the clock, which may have been set back.
      const number = Number.parseInt(namesIn(documents, ".json").at(-1) ?? "0") + 1
      const name = `${String(number).padStart(12, "0")}-${randomId()}.json`
      writeWhole(join(documents, name), JSON.stringify({ path, value } satisfies Put))
    },
    documents: () => {
      const names = namesIn(documents, ".json")
      forgetAbsent(puts, names)
      const values = new Map<string, unknown>()
      for (const name of names) {
        const put = puts.get(name) ?? (jsonIn(String(readIfPresent(join(documents, name)) ?? "")) as Put | undefined)
        puts.set(name, put)
        if (put !== undefined) values.set(put.path, put.value)
      }
      return { values, forget: () => names.forEach((name) => rmSync(join(documents, name), { force: true })) }
    },
  }
}

export const segmentsByIssue = (files: ReadonlyArray<PendingFile>): ReadonlyMap<string, ReadonlyArray<Segment>> => {
  const byIssue = new Map<string, Array<Segment>>()
  for (const segment of files.flatMap(({ segments }) => segments)) {
    byIssue.set(segment.issue, [...(byIssue.get(segment.issue) ?? []), segment])
  }
  return byIssue
}
