import type { Change, Part } from "./change.ts"
import { isCode } from "./paths.ts"
import { shadowedBy } from "./shadowing.ts"

/** Any other source may be a program in a language that we cannot read, such as a Vue component or a shell script. */
const DATA = /\.(?:json[5cl]?|ndjson|ya?ml|toml|ini|[ct]sv|txt|xml|golden|expected|out)$/i

/** The documents and data that a change edits beside its code. A test may take what it expects from them. */
export const editedData = (change: Change): ReadonlyArray<Part> => {
  const parts = change.flatMap((file) => (file.configured ? [] : file.parts))
  const isData = ({ path, before, keys, class: name }: Part): boolean =>
    (name === "docs" || (name === "source" && DATA.test(path))) &&
    before !== null &&
    keys === undefined &&
    !isCode(path)
  return parts.some((part) => part.class === "source" && isCode(part.path)) ? parts.filter(isData) : []
}

export interface Surroundings {
  /** The base's files. */
  readonly paths: ReadonlyArray<string>
  /** Those of `editedData` that the base's tests name, and its source does not. */
  readonly readByTests: ReadonlySet<string>
}

/** Corrects the classes that depend on the rest of the repository. */
export const inSurroundings = (change: Change, { paths, readByTests }: Surroundings): Change => {
  const remaining = new Set(paths)
  for (const { file } of change) if (file.after === null) remaining.delete(file.path)
  return change.map((classed) => {
    const { file, parts, configured } = classed
    const [part] = parts
    if (part === undefined || configured) return classed
    if (readByTests.has(file.path))
      return { file, parts: [{ ...part, class: "test", isDocument: part.class === "docs" }] }
    const shadows = part.class === "source" && file.before === null ? shadowedBy(file.path, remaining) : undefined
    return shadows === undefined ? classed : { file, parts: [{ ...part, class: "harness", shadows }] }
  })
}
