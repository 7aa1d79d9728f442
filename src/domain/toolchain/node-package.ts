import picomatch from "picomatch"
import { parse as parseYaml } from "yaml"
import { folderOf, joinPath, jsonAt, nameOf, parsedTable, stringsOf, type Table, tableAt, type Tree } from "./tree.ts"

export const manifestOf = (tree: Tree, folder: string): Table => jsonAt(tree, joinPath(folder, "package.json"))

export const scriptOf = (tree: Tree, folder: string, name: string): string | undefined =>
  stringsOf(tableAt(manifestOf(tree, folder), "scripts")[name])[0]

export const managerOf = (tree: Tree, folder: string): "npm" | "pnpm" | "yarn" => {
  const has = (name: string): boolean => tree.has(joinPath(folder, name))
  const named = stringsOf(manifestOf(tree, folder)["packageManager"])[0]?.split("@")[0]
  if (named === "npm" || named === "pnpm" || named === "yarn") return named
  if (has("pnpm-lock.yaml") || has("pnpm-workspace.yaml")) return "pnpm"
  return has("yarn.lock") && !has("package-lock.json") ? "yarn" : "npm"
}

/** Yarn 2 and later take other flags. */
export const isYarnBerry = (tree: Tree, folder: string): boolean => tree.has(joinPath(folder, ".yarnrc.yml"))

/** The folders of the workspace packages of the package in this folder. */
export const membersOf = (tree: Tree, folder: string): ReadonlyArray<string> => {
  const { workspaces } = manifestOf(tree, folder)
  const pnpm = parsedTable(() => parseYaml(tree.text(joinPath(folder, "pnpm-workspace.yaml")), { logLevel: "error" }))
  const globs = [workspaces, tableAt(workspaces)["packages"], pnpm["packages"]].flatMap(stringsOf)
  const rooted = (negated: boolean): Array<string> =>
    globs
      .filter((glob) => glob.startsWith("!") === negated)
      .map((glob) => joinPath(folder, glob.replace(/^!/, "")))
      .filter((glob) => glob !== "")
  if (rooted(false).length === 0) return []
  const isMember = picomatch(rooted(false), { ignore: rooted(true) })
  return tree
    .paths()
    .filter((path) => nameOf(path) === "package.json" && !path.includes("node_modules/"))
    .map(folderOf)
    .filter((member) => member !== folder && isMember(member))
}
