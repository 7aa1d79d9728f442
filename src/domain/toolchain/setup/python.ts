import { groupOf, projectName, requirementsOf } from "../python-project.ts"
import { bare, wordsOf } from "../shell.ts"
import { folderOf, joinPath, type Tree } from "../tree.ts"
import { type Installer, KEPT } from "./install.ts"

export const REQUIREMENTS = ".school-requirements.txt"

const DEEPEST_INCLUDE = 5
const IGNORED_FLAG = /^(?:-e|--editable|-U|--upgrade|-q+|--quiet|--user|--no-cache-dir|--break-system-packages)$/

/** The project itself is never installed: it is imported from the checkout under test. Only what it needs is. */
const needsOf = (tree: Tree, folder: string, requirement: string, seen = new Set<string>()): ReadonlyArray<string> => {
  const [, target = "", extras = ""] = /^([^[]*)(?:\[(.*)\])?$/.exec(requirement) ?? []
  const isOwn = target === projectName(tree, folder)
  if (!isOwn && !/^\.(?:$|\.?\/)/.test(target)) return [requirement]
  const project = isOwn ? folder : joinPath(folder, target)
  return [undefined, ...(extras.match(/[\w.-]+/g) ?? [])]
    .filter((extra) => !seen.has(`${project} ${extra}`) && seen.add(`${project} ${extra}`))
    .flatMap((extra) => requirementsOf(tree, project, extra))
    .flatMap((needed) => needsOf(tree, project, needed, seen))
}

/** The lines of one requirements file that stands for a `pip install` with these arguments. */
const linesOf = (tree: Tree, folder: string, words: ReadonlyArray<string>): ReadonlyArray<string> => {
  const seen = new Set<string>()
  const ofFile = (path: string, depth: number): ReadonlyArray<string> => {
    if (!tree.has(path) || depth > DEEPEST_INCLUDE) return [`-r ${path}`]
    if (seen.has(path)) return []
    seen.add(path)
    return tree
      .text(path)
      .replace(/\\\r?\n/g, " ")
      .split("\n")
      .map((line) => line.replace(/(?:^|\s)#.*/, "").trim())
      .flatMap((line) => {
        const [, flag, included] = /^(-r|--requirement|-c|--constraint)[ =]*(.+)/.exec(line) ?? []
        if (included === undefined) return line === "" ? [] : needsOf(tree, folder, line.replace(/^-e\s+(?=\.)/, ""))
        const inner = joinPath(folderOf(path), included)
        return flag === "-c" || flag === "--constraint" ? [`-c ${inner}`] : ofFile(inner, depth + 1)
      })
  }
  return words.flatMap((word, at) => {
    const flag = words[at - 1] ?? ""
    if (flag === "-r" || flag === "--requirement") return ofFile(joinPath(folder, word), 0)
    if (flag === "-c" || flag === "--constraint") return [`-c ${joinPath(folder, word)}`]
    if (flag === "--group") return groupOf(tree, folder, word).flatMap((needed) => needsOf(tree, folder, needed))
    if (/^(?:-i|-f|--(?:extra-)?index-url|--find-links)$/.test(flag)) return [`${flag} ${word}`]
    if (/^-r./.test(word)) return ofFile(joinPath(folder, word.slice(2)), 0)
    if (word.startsWith("-")) return /^--(?:no-index|pre)$|^--.*-(?:url|links)=/.test(word) ? [word] : []
    return needsOf(tree, folder, word)
  })
}

/** The files of the project that these requirements name: constraints, archives, and folders of either. */
export const filesNamedBy = (tree: Tree, requirements: ReadonlyArray<string>): ReadonlyArray<string> => {
  const named = new Set(requirements.map((line) => joinPath(/^(?:-c|-f|--find-links)[ =](.+)/.exec(line)?.[1] ?? line)))
  return tree.paths().filter((path) => named.has(path) || named.has(folderOf(path) || "/"))
}

/** Every `pip install` of a setup becomes one, into a virtual environment that also sees the host's packages. */
export const pipInstaller: Installer = (commands, { tree, tools }) => {
  const lines = commands.flatMap(({ folder, command }) =>
    linesOf(
      tree,
      folder,
      wordsOf(bare(command))
        .slice(2)
        .filter((word) => !IGNORED_FLAG.test(word)),
    ),
  )
  const needed = [...new Set(lines)]
  if (needed.every((line) => /^(?:pip|setuptools|wheel)$/.test(line) || (line === "pytest" && tools.has(line))))
    return []
  // A plain `python -m` would take a module of that name from among the inputs.
  const pip = `${KEPT}/venv/bin/pip install --disable-pip-version-check --retries 1 -r ${REQUIREMENTS}`
  return [
    {
      inputs: filesNamedBy(tree, needed),
      written: [[REQUIREMENTS, needed.join("\n")]],
      fetch: [
        `python3 -I -m venv --system-site-packages ${KEPT}/venv`,
        // Building a source package runs its code, so that is left to the second pass.
        `${pip} --only-binary=:all: || true`,
      ],
      scripts: [pip],
    },
  ]
}
