import type { VerifyConfig } from "../config/schema.ts"
import { LINK, SUBMODULE } from "../git-modes.ts"
import { ASSERTION, sameCode } from "./code.ts"
import { repointedLine } from "./lockfiles.ts"
import { manifestChange } from "./manifests.ts"
import { addedLines, type Edit, editsOf, removedLines } from "./patch.ts"
import { classOfPath, classOverride, type FileClass } from "./paths.ts"
import { joinRust, splitRust } from "./rust.ts"
import { bumpsHarness, bumpsVersion } from "./versions.ts"

export interface Blob {
  readonly path: string
  readonly mode: string
  readonly blob: string
}

/** A changed file with both of its texts, which are empty where it is absent or binary. */
export interface FileChange {
  readonly path: string
  readonly before: Blob | null
  readonly after: Blob | null
  readonly patch: string
  readonly tooLarge?: boolean | undefined
  readonly oldText: string
  readonly newText: string
}

/** What a change does to one file in one class. Most files are one part; a manifest or a Rust file may be several. */
export interface Part extends Omit<FileChange, "patch"> {
  readonly class: FileClass
  readonly edits: ReadonlyArray<Edit>
  /** The manifest's keys that changed. */
  readonly keys?: ReadonlyArray<string>
  /** Harness, because a dependency now comes from somewhere else. */
  readonly repointed?: boolean
  /** Harness, because imports may now find it in place of this module. */
  readonly shadows?: string
  /** A test only because tests read it. Its wording is free to change. */
  readonly isDocument?: boolean
}

interface ClassedFile {
  readonly file: FileChange
  readonly parts: ReadonlyArray<Part>
  /** Its class is the one that the config gives. */
  readonly configured?: boolean
  /** The text with only these classes' parts, where there are several. */
  readonly taking?: (classes: ReadonlySet<FileClass>) => string
}

export type Change = ReadonlyArray<ClassedFile>

const HELPER_PATH =
  /^(?:tools?|scripts?|support)\/(?!.*\.rs$)|(?:expect|assert|matcher|testing|test[-_]?(?:util|help))[^/]*\.(?:[cm]?[jt]s|py|go)$/i
/** Among a library's own files, assertions and matchers are what it is there to provide. */
const LIBRARY_PATH = /(?:^|\/)(?:src|lib)\/(?!.*test)/i
const DOC_COMMENT = /^\s*(?:\/\/[/!]|\/\*\*|\* |""")/

/** Whether only comments and blank lines changed. */
export const isInert = ({ path, before, after, edits, oldText, newText }: Part): boolean =>
  edits.length > 0 && before?.mode === after?.mode && sameCode(path, oldText, newText)

/** Rewording a comment or writing a doc comment is documentation. Merely adding a remark is how a no-op looks. */
const editsDocumentation = (part: Part): boolean =>
  (removedLines(part.edits).some(({ text }) => text.trim() !== "") ||
    addedLines(part.edits).some(({ text }) => DOC_COMMENT.test(text))) &&
  isInert(part)

/** Assertions that tests share may live outside their folders. */
const editsTestHelper = ({ path, edits, class: name }: Part): boolean =>
  name === "source" &&
  HELPER_PATH.test(path) &&
  !LIBRARY_PATH.test(path) &&
  removedLines(edits).some(({ text }) => ASSERTION.test(text))

/** The class that a part's lines give it, where they say more than its path does. */
const settled = (part: Part): Part => {
  if (editsTestHelper(part)) return { ...part, class: "test" }
  if (part.class === "source") return bumpsVersion(part) || editsDocumentation(part) ? { ...part, class: "docs" } : part
  return bumpsHarness(part) ? { ...part, class: "docs" } : part
}

const rustParts = (whole: Part): ReadonlyArray<Part> => {
  const [old, now] = [splitRust(whole.oldText), splitRust(whole.newText)]
  const side = (name: FileClass, oldText: string, newText: string): ReadonlyArray<Part> => {
    if (oldText.replace(/\n+/g, "\n").trim() === newText.replace(/\n+/g, "\n").trim()) return []
    const [oldLines, newLines] = [oldText.split("\n"), newText.split("\n")]
    const edits = whole.edits
      .map(({ at, removed, added }) => ({
        at,
        removed: removed.filter(({ number }) => oldLines[number - 1]),
        added: added.filter(({ number }) => newLines[number - 1]),
      }))
      .filter(({ removed, added }) => removed.length + added.length > 0)
    return [settled({ ...whole, class: name, oldText, newText, edits })]
  }
  const parts = [...side("source", old.source, now.source), ...side("test", old.tests, now.tests)]
  return parts.length > 0 ? parts : [whole]
}

/** A submodule or a link may stand for a whole folder, such as `tests`. */
const classOfFile = ({ path, before, after }: FileChange): FileClass => {
  const mayBeFolder = [before, after].some((side) => side?.mode === SUBMODULE || side?.mode === LINK)
  const own = classOfPath(path)
  const asFolder = mayBeFolder && own === "source" ? classOfPath(`${path}/`) : own
  return asFolder === "docs" ? own : asFolder
}

const classFile = (file: FileChange, override: FileClass | undefined): ClassedFile => {
  const { patch, ...rest } = file
  const { path, oldText, newText } = file
  const whole: Part = { ...rest, class: override ?? classOfFile(file), edits: editsOf(patch) }
  if (override !== undefined || whole.class === "test")
    return { file, parts: [whole], configured: override !== undefined }
  if (whole.class === "dependency") {
    const line = repointedLine(path, oldText, newText, whole.edits)
    const repointed: Part = {
      ...whole,
      class: "harness",
      repointed: true,
      edits: line ? [{ at: line.number, removed: [], added: [line] }] : [],
    }
    return { file, parts: [line === undefined ? whole : repointed] }
  }
  if (whole.class === "source" && path.endsWith(".rs")) {
    const parts = rustParts(whole)
    const taking = (classes: ReadonlySet<FileClass>): string =>
      joinRust(
        parts.some((part) => part.class !== "test" && classes.has(part.class)) ? newText : oldText,
        classes.has("test") ? newText : oldText,
      )
    return { file, parts, taking }
  }
  const manifest = whole.class === "harness" ? null : manifestChange(path, oldText, newText)
  if (manifest === null) return { file, parts: [settled(whole)] }
  if (manifest === "unreadable") return { file, parts: [{ ...whole, class: "harness" }] }
  const parts = [...new Set(manifest.keys.map((key) => key.class))].map((name): Part => ({
    ...whole,
    class: name === "repointed" ? "harness" : name,
    repointed: name === "repointed",
    keys: manifest.keys.filter((key) => key.class === name).map(({ key }) => key),
  }))
  // The order of keys can matter, as it does in `exports`.
  const reordered = oldText.replace(/\s/g, "") !== newText.replace(/\s/g, "") && path.endsWith(".json")
  return {
    file,
    parts: parts.length > 0 ? parts : [{ ...whole, class: reordered ? "source" : "docs" }],
    taking: manifest.taking,
  }
}

export const classify = (files: ReadonlyArray<FileChange>, globs: VerifyConfig["classes"]): Change => {
  const override = classOverride(globs)
  return files.map((file) => classFile(file, override(file.path)))
}

export const partsOf = (change: Change, name: FileClass): ReadonlyArray<Part> =>
  change.flatMap(({ parts }) => parts.filter((part) => part.class === name))

/** The tests, their helpers and their fixtures. */
export const testParts = (change: Change): ReadonlyArray<Part> =>
  partsOf(change, "test").filter((part) => !part.isDocument)

export const touches = (change: Change, name: FileClass): boolean =>
  change.some(({ parts }) => parts.some((part) => part.class === name))

/** Whether anything changed that a test could run differently for, under the base's harness. */
export const touchesCode = (change: Change): boolean =>
  touches(change, "source") || touches(change, "test") || touches(change, "dependency")

/** A file to put over a commit: one that git holds, new content, or none. */
export type Overlay = ReadonlyMap<string, Blob | Uint8Array | null>

/** What turns the change's commit into one that has only these classes of the change. */
export const overlayTaking = (change: Change, classes: ReadonlySet<FileClass>): Overlay =>
  new Map(
    change.flatMap(({ file, parts, taking }): ReadonlyArray<[string, Blob | Uint8Array | null]> => {
      const taken = parts.filter((part) => classes.has(part.class)).length
      if (taken === parts.length) return []
      return [[file.path, taken === 0 || !taking ? file.before : new TextEncoder().encode(taking(classes))]]
    }),
  )
