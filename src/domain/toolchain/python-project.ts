import { joinPath, listOf, stringsOf, type Table, tableAt, tomlAt, type Tree } from "./tree.ts"

const pyproject = (tree: Tree, folder: string): Table => tomlAt(tree, joinPath(folder, "pyproject.toml"))

/** The lines of one key of setup.cfg or tox.ini. */
export const iniList = (text: string, section: string, key: string): ReadonlyArray<string> => {
  const body = text.split(/^\[/m).find((part) => part.startsWith(`${section}]`)) ?? ""
  const entry = body.split(/\n(?=[^\s#])/).find((part) => part.split("=")[0]?.trim() === key) ?? ""
  return entry
    .slice(entry.indexOf("=") + 1)
    .split("\n")
    .map((line) => line.replace(/(?:^|\s)#.*/, "").trim())
    .filter((line) => line !== "")
}

/** The strings in a literal list of setup.py, which is never run. */
const literalList = (source: string, key: string): ReadonlyArray<string> => {
  const start = source.search(new RegExp(String.raw`\b${key.replace(/\W/g, ".")}["']?\s*[=:]\s*\[`))
  if (start < 0) return []
  const tokens = [...source.slice(source.indexOf("[", start)).matchAll(/"([^"\n]*)"|'([^'\n]*)'|#.*|\]/g)]
  const end = tokens.findIndex(([token]) => token === "]")
  return tokens.slice(0, end).flatMap(([, double, single]) => double ?? single ?? [])
}

export const projectName = (tree: Tree, folder: string): string | undefined =>
  stringsOf(tableAt(pyproject(tree, folder), "project")["name"])[0]

/** What an extra of the project needs; with no extra, what the project itself does. */
export const requirementsOf = (tree: Tree, folder: string, extra?: string): ReadonlyArray<string> => {
  const project = tableAt(pyproject(tree, folder), "project")
  const config = tree.text(joinPath(folder, "setup.cfg"))
  const script = tree.text(joinPath(folder, "setup.py"))
  return extra === undefined
    ? [
        ...stringsOf(project["dependencies"]),
        ...iniList(config, "options", "install_requires"),
        ...literalList(script, "install_requires"),
        ...Object.keys(tableAt(pyproject(tree, folder), "tool", "poetry", "dependencies")).filter(
          (name) => name !== "python",
        ),
      ]
    : [
        ...stringsOf(tableAt(project, "optional-dependencies")[extra]),
        ...iniList(config, "options.extras_require", extra),
        ...literalList(script.slice(Math.max(0, script.search(/extras/i))), extra),
      ]
}

/** What a dependency group needs, with the groups that it includes. */
export const groupOf = (tree: Tree, folder: string, name: string, seen = new Set<string>()): ReadonlyArray<string> => {
  if (seen.has(name)) return []
  seen.add(name)
  const manifest = pyproject(tree, folder)
  const items = listOf(tableAt(manifest, "dependency-groups")[name])
  return [
    ...stringsOf(items),
    ...Object.keys(tableAt(manifest, "tool", "poetry", "group", name, "dependencies")),
    ...items
      .flatMap((item) => stringsOf(tableAt(item)["include-group"]))
      .flatMap((included) => groupOf(tree, folder, included, seen)),
  ]
}

/** What installing the project would add beside its code: its name and version, its entry points and its programs. */
export const installedFiles = (tree: Tree, folder: string): ReadonlyArray<readonly [path: string, text: string]> => {
  const project = tableAt(pyproject(tree, folder), "project")
  const [name = "", version = "0"] = ["name", "version"].map((key) => stringsOf(project[key])[0])
  if (!/^[\w.-]+$/.test(name)) return []
  const entriesOf = (table: unknown): ReadonlyArray<readonly [string, string]> =>
    Object.entries(tableAt(table)).flatMap(([key, value]) =>
      /^\w[\w.-]*$/.test(key) ? stringsOf(value).map((target) => [key, target] as const) : [],
    )
  const groups = Object.entries({ ...tableAt(project, "entry-points"), console_scripts: project["scripts"] }).map(
    ([group, table]) => [`[${group}]`, ...entriesOf(table).map((entry) => entry.join(" = "))].join("\n"),
  )
  const record = `${name.replace(/[.-]/g, "_")}-0.dist-info`
  const program = (target: string): string =>
    `#!/usr/bin/env python3\nimport pkgutil, sys\nsys.exit(pkgutil.resolve_name(${JSON.stringify(target)})())\n`
  return [
    [`${record}/METADATA`, `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`],
    [`${record}/entry_points.txt`, groups.join("\n")],
    ...entriesOf(project["scripts"]).map(([key, target]) => [`bin/${key}`, program(target)] as const),
  ]
}
