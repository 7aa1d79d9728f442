import { isYarnBerry, manifestOf, membersOf, scriptOf } from "../node-package.ts"
import { bare, inFolder, type Placed } from "../shell.ts"
import { filesAt, isWithin, joinPath, stringsOf, type Table, tableAt, type Tree } from "../tree.ts"
import { type Install, type Installer, KEPT } from "./install.ts"

export const LOCKFILES = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"]
/** These can send a request elsewhere, or name a program to run while fetching. */
export const MANAGER_SETTINGS = [".npmrc", ".yarnrc", ".yarnrc.yml", ".pnpmfile.cjs", "pnpm-workspace.yaml"]

const DEPENDENCIES = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"]
const SCRIPT_STAND_IN = "#!/usr/bin/env node\n"

/** Overrides may be nested. */
export const specifiersOf = (manifest: Table): ReadonlyArray<string> => {
  const found = [...DEPENDENCIES, "overrides", "resolutions"].map((key): unknown => tableAt(manifest, key))
  found.push(tableAt(manifest, "pnpm", "overrides"))
  for (const table of found) for (const inner of Object.values(tableAt(table))) found.push(inner)
  return stringsOf(found)
}

/** A manifest that does not parse is passed on as it is, for the package manager to explain. */
const withoutScripts = (tree: Tree, folder: string): readonly [string, string] => {
  const path = joinPath(folder, "package.json")
  const { scripts: _, ...rest } = manifestOf(tree, folder)
  return [path, Object.keys(manifestOf(tree, folder)).length === 0 ? tree.text(path) : JSON.stringify(rest, null, 2)]
}

/** A file cannot be made where another path needs a folder, or inside another file. */
const canStandIn = (path: string, others: ReadonlyArray<string>): boolean =>
  others.every((other) => other === path || !(isWithin(path, other) || isWithin(other, path)))

const linesOf = (tree: Tree, { folder, command }: Placed): readonly [fetch: string, scripts: string] => {
  const manager = bare(command).split(" ")[0]
  // pnpm's packages are links into its store, which the second pass must find again.
  const store = `--store-dir ${KEPT}/pnpm`
  if (manager === "pnpm") return [`${command} --ignore-scripts ${store}`, `pnpm rebuild --recursive --pending ${store}`]
  if (manager === "yarn" && isYarnBerry(tree, folder)) return [`${command} --mode=skip-build`, "yarn rebuild"]
  return [`${command} --ignore-scripts`, "npm rebuild"]
}

const install = (tree: Tree, placed: Placed): Install => {
  const { folder, command } = placed
  const folders = [folder, ...membersOf(tree, folder)]
  const root = manifestOf(tree, folder)
  const parses = Object.keys(root).length > 0 || /^\s*\{\s*\}\s*$/.test(tree.text(joinPath(folder, "package.json")))
  const namesPackages = /^\S+ \S+ (?:.* )?[^-\s]/.test(bare(command))
  if (parses && folders.length === 1 && specifiersOf(root).length === 0 && !namesPackages) return {}
  const local = folders.flatMap((owner) =>
    specifiersOf(manifestOf(tree, owner))
      .flatMap((specifier) => /^(?:file:|link:|portal:|(?=\.\.?\/))(.*)/.exec(specifier)?.[1] ?? [])
      .map((path) => joinPath(owner, path))
      .filter((path) => !folders.includes(path) && !isWithin(path, folder)),
  )
  const patches = stringsOf(Object.values(tableAt(root, "pnpm", "patchedDependencies")))
  const patchesOnInstall = ["postinstall", "prepare"].some((name) =>
    scriptOf(tree, folder, name)?.includes("patch-package"),
  )
  const usesPatches = patchesOnInstall || tree.has(joinPath(folder, "pnpm-workspace.yaml"))
  const usesYarn = bare(command).startsWith("yarn")
  const extras = [...patches, ...(usesPatches ? ["patches"] : []), ...(usesYarn ? [".yarn"] : [])]
  const inputs = [
    ...[...LOCKFILES, ...MANAGER_SETTINGS].map((name) => joinPath(folder, name)).filter(tree.has),
    ...[...local, ...extras.map((path) => joinPath(folder, path))].flatMap((path) => filesAt(tree, path)),
  ]
  // A package manager links a workspace's program only if its file exists.
  const programs = folders
    .slice(1)
    .flatMap((member) => {
      const { bin } = manifestOf(tree, member)
      return stringsOf([bin, ...Object.values(tableAt(bin))]).map((path) => joinPath(member, path))
    })
    .filter((path, _, all) =>
      canStandIn(path, [...all, ...inputs, ...folders.map((owner) => joinPath(owner, "package.json"))]),
    )
  const [fetch, rebuild] = linesOf(tree, placed)
  return {
    inputs,
    written: [
      ...programs.map((path) => [path, SCRIPT_STAND_IN] as const),
      ...folders.map((owner) => withoutScripts(tree, owner)),
    ],
    fetch: [inFolder(folder, fetch)],
    scripts: [
      ...(command.includes("--ignore-scripts") ? [] : [rebuild]),
      ...(patchesOnInstall ? ["node_modules/.bin/patch-package --error-on-fail"] : []),
    ].map((line) => inFolder(folder, line)),
  }
}

export const nodeInstaller: Installer = (commands, { tree }) => commands.map((command) => install(tree, command))
