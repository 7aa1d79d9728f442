import * as Either from "effect/Either"
import { isRecord } from "effect/Predicate"
import * as Toml from "smol-toml"
import { nameOf } from "../toolchain/tree.ts"
import type { FileClass } from "./paths.ts"

/** `repointed` is a dependency that no longer comes from the registry under its own name. */
type KeyClass = FileClass | "repointed"
type Table = Readonly<Record<string, unknown>>

interface Format {
  readonly parse: (text: string) => unknown
  readonly print: (table: Table) => string
  /** Tried in order on a dotted key. A key that none matches is harness, since any tool may read it. */
  readonly keys: ReadonlyArray<readonly [RegExp, KeyClass]>
  /** A new dependency value that names a source of its own. */
  readonly elsewhere: RegExp
}

const top = (names: string): RegExp => new RegExp(`^(?:${names.replaceAll(" ", "|")})(?:\\.|$)`)

const ABOUT = "description keywords authors? maintainers contributors license[\\w-]* homepage repository readme"

const FORMATS: Readonly<Record<string, Format>> = {
  "package.json": {
    parse: JSON.parse,
    print: (table) => `${JSON.stringify(table, null, 2)}\n`,
    keys: [
      [top("overrides resolutions pnpm.overrides pnpm.patchedDependencies imports"), "repointed"],
      [top("version engines (?:dev|peer|optional)?[dD]ependencies(?:Meta)?"), "dependency"],
      [top(`${ABOUT} bugs funding private publishConfig files`), "docs"],
      [top("name main module browser exports types typings typesVersions type bin sideEffects"), "source"],
    ],
    elsewhere: /^(?!workspace:[*^~\d]|catalog:).*[:/]|^\.|\.t(?:ar\.)?gz$/,
  },
  "Cargo.toml": {
    parse: Toml.parse,
    print: Toml.stringify,
    keys: [
      [/^(?:patch|replace)\.|dependencies\.[^.]+\.(?:git|path|package|registry|branch|rev|tag)$/, "repointed"],
      [/(?:^|[.-])dependencies\.|(?:^|\.)package\.(?:version|rust-version)(?:\.|$)/, "dependency"],
      [top(`badges (?:workspace.)?package.(?:${ABOUT} documentation categories include exclude metadata)`), "docs"],
      [top("package.name package.edition"), "source"],
    ],
    elsewhere: /:\/\//,
  },
  "pyproject.toml": {
    parse: Toml.parse,
    print: Toml.stringify,
    keys: [
      [/^tool\.(?:uv\.(?:sources|index|override)|poetry\.source|poetry\..*\.(?:git|path|url)$)/, "repointed"],
      [top("dependency-groups project.(?:version requires-python (?:optional-)?dependencies)"), "dependency"],
      [/^tool\.poetry\.(?:version$|(?:.*[.-])?dependencies\.)/, "dependency"],
      [top(`(?:project tool.poetry).(?:${ABOUT} classifiers urls)`), "docs"],
      [top("project.name project.scripts"), "source"],
    ],
    elsewhere: /@|:\/\//,
  },
}

export interface ManifestChange {
  readonly keys: ReadonlyArray<{ readonly key: string; readonly class: KeyClass }>
  /** The file with only the changes of these classes. */
  readonly taking: (classes: ReadonlySet<FileClass>) => string
}

const tableOf = (value: unknown): Table | null =>
  value === undefined ? {} : isRecord(value) && !(value instanceof Date) ? value : null

/** Walks the values that differ, and builds a table from the side that `choose` picks for each. */
const merge = (before: Table, after: Table, choose: (key: string, a: unknown, b: unknown) => unknown, at = ""): Table =>
  Object.fromEntries(
    [...new Set([...Object.keys(after), ...Object.keys(before)])].flatMap((name) => {
      const [a, b] = [before[name], after[name]]
      if (JSON.stringify(a) === JSON.stringify(b)) return [[name, b]]
      const [tableA, tableB] = [tableOf(a), tableOf(b)]
      // The long form of a dependency hides its source one level down.
      if (tableA === null && tableB !== null)
        for (const [inner, value] of Object.entries(tableB)) choose(`${at}${name}.${inner}`, undefined, value)
      const value = tableA && tableB ? merge(tableA, tableB, choose, `${at}${name}.`) : choose(at + name, a, b)
      const emptied = tableA && tableB && Object.keys(value as Table).length === 0
      return value === undefined || emptied ? [] : [[name, value]]
    }),
  )

const classOfKey = (format: Format, key: string, before: unknown, after: unknown): KeyClass => {
  const found = format.keys.find(([pattern]) => pattern.test(key))?.[1] ?? "harness"
  const known = new Set([before].flat())
  const isElsewhere = (value: unknown): boolean =>
    typeof value === "string" && !known.has(value) && format.elsewhere.test(value)
  return found === "dependency" && [after].flat().some(isElsewhere) ? "repointed" : found
}

/** A manifest's change, key by key. Null for any other file; `unreadable` if either side does not parse. */
export const manifestChange = (path: string, before: string, after: string): ManifestChange | "unreadable" | null => {
  const name = nameOf(path)
  const format = Object.hasOwn(FORMATS, name) ? FORMATS[name] : undefined
  if (format === undefined) return null
  const [a, b] = [before, after].map((text) => Either.getOrNull(Either.try(() => format.parse(text))))
  if (!isRecord(a) || !isRecord(b)) return "unreadable"
  const keys: Array<{ key: string; class: KeyClass }> = []
  const note = (key: string, was: unknown, is: unknown): void =>
    void keys.push({ key, class: classOfKey(format, key, was, is) })
  // It may be nested deeper than the stack allows.
  if (Either.isLeft(Either.try(() => merge(a, b, note)))) return "unreadable"
  return {
    keys,
    taking: (classes) =>
      format.print(
        merge(a, b, (key, was, is) => {
          const found = classOfKey(format, key, was, is)
          return classes.has(found === "repointed" ? "harness" : found) ? is : was
        }),
      ),
  }
}
