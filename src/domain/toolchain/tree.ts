import * as Either from "effect/Either"
import { parse as parseToml } from "smol-toml"

/** A project's files, at a commit or in a checkout. Paths are relative, with `/`; the root folder is "". */
export interface Tree {
  readonly paths: () => ReadonlyArray<string>
  readonly has: (path: string) => boolean
  /** Empty if there is no such file. */
  readonly text: (path: string) => string
}

export const treeOf = (paths: ReadonlyArray<string>, texts: ReadonlyMap<string, string>): Tree => {
  const known = new Set(paths)
  return { paths: () => paths, has: (path) => known.has(path), text: (path) => texts.get(path) ?? "" }
}

export const joinPath = (...parts: ReadonlyArray<string>): string => {
  const kept: Array<string> = []
  for (const part of parts.join("/").split("/")) {
    if (part === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop()
    else if (part !== "" && part !== ".") kept.push(part)
  }
  return kept.join("/")
}

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")))
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1)
export const isWithin = (folder: string, path: string): boolean =>
  folder === "" || path === folder || path.startsWith(`${folder}/`)

/** The file at this path, or all that the folder there holds. */
export const filesAt = (tree: Tree, path: string): ReadonlyArray<string> =>
  tree.has(path) ? [path] : tree.paths().filter((file) => isWithin(path, file))

/** A manifest may hold anything, so it is read by these, which give nothing for a value of the wrong type. */
export type Table = Readonly<Record<string, unknown>>

export const tableAt = (value: unknown, ...keys: ReadonlyArray<string>): Table => {
  const table = typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Table) : {}
  const [key, ...rest] = keys
  return key === undefined ? table : tableAt(table[key], ...rest)
}

export const listOf = (value: unknown): ReadonlyArray<unknown> => (Array.isArray(value) ? value : [value])
export const stringsOf = (value: unknown): ReadonlyArray<string> =>
  listOf(value).filter((item) => typeof item === "string")

export const parsedTable = (parse: () => unknown): Table => tableAt(Either.getOrNull(Either.try(parse)))
export const jsonAt = (tree: Tree, path: string): Table => parsedTable(() => JSON.parse(tree.text(path)))
export const tomlAt = (tree: Tree, path: string): Table => parsedTable(() => parseToml(tree.text(path)))
