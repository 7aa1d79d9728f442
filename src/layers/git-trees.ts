import type { GitObject } from "../services/git.ts"

/** A git tree's entries, by name. */
export type Tree = ReadonlyMap<string, { readonly id: string; readonly isFolder: boolean }>

/** Empty for anything but a tree. */
export const parseTree = (object: GitObject | null | undefined): Tree => {
  const tree = new Map<string, { id: string; isFolder: boolean }>()
  if (object?.type !== "tree") return tree
  const { id, content } = object
  for (let at = 0; at < content.length;) {
    const space = content.indexOf(32, at)
    const nul = content.indexOf(0, space)
    const end = nul + 1 + id.length / 2
    const isFolder = content.toString("latin1", at, space) === "40000"
    tree.set(content.toString("utf8", space + 1, nul), { id: content.toString("hex", nul + 1, end), isFolder })
    at = end
  }
  return tree
}
