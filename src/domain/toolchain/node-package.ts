import { parse as parseYaml } from "yaml"
import { matcherOf } from "./globs.ts"
import { folderOf, joinPath, jsonAt, nameOf, parsedTable, stringsOf, type Table, tableAt, type Tree } from "./tree.ts"

export const manifestOf = (tree: Tree, folder: string): Table => jsonAt(tree, joinPath(folder, "package.json"))

export const scriptOf = (tree: Tree, folder: string, name: string): string | undefined =>
  stringsOf(tableAt(manifestOf(tree, folder), "scripts")[name])[0]

const pinnedManager = (tree: Tree, folder: string): string =>
  stringsOf(manifestOf(tree, folder)["packageManager"])[0] ?? ""

export const managerOf = (tree: Tree, folder: string): "npm" | "pnpm" | "yarn" => {
  const has = (name: string): boolean => tree.has(joinPath(folder, name))
  const [named] = pinnedManager(tree, folder).split("@")
  if (named === "npm" || named === "pnpm" || named === "yarn") return named
  if (has("pnpm-lock.yaml") || has("pnpm-workspace.yaml")) return "pnpm"
  return has("yarn.lock") && !has("package-lock.json") ? "yarn" : "npm"
}

/** Yarn 2 and later take other flags. */
export const isYarnBerry = (tree: Tree, folder: string): boolean =>
  tree.has(joinPath(folder, ".yarnrc.yml")) || /^yarn@(?![01]\.)\d/.test(pinnedManager(tree, folder))

/** The folders of the workspace packages of the package in this folder. */
export const membersOf = (tree: Tree, folder: string): ReadonlyArray<string> => {
  const { workspaces } = manifestOf(tree, folder)
  const pnpm = joinPath(folder, "pnpm-workspace.yaml")
  const ofPnpm = tree.has(pnpm) ? parsedTable(() => parseYaml(tree.text(pnpm), { logLevel: "error" })) : {}
  const globs = [workspaces, tableAt(workspaces)["packages"], ofPnpm["packages"]].flatMap(stringsOf)
  if (globs.length === 0) return []
  const isMember = matcherOf(
    globs.map((glob) => (glob.startsWith("!") ? `!${joinPath(folder, glob.slice(1))}` : joinPath(folder, glob))),
  )
  return tree
    .paths()
    .filter((path) => nameOf(path) === "package.json" && !path.includes("node_modules/"))
    .map(folderOf)
    .filter((member) => member !== folder && isMember(member))
}
