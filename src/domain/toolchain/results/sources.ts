import { folderOf, isWithin, joinPath, nameOf, type Tree } from "../tree.ts"
import type { Results, TestResult } from "./result.ts"

interface Place {
  readonly file: string
  readonly line: number
}

const GO_TEST = /^func ((?:Test|Example|Fuzz)\w*)\(/
const RUST_FUNCTION = /\bfn (\w+) ?\(\)/

/** Where each name is declared. */
const declarations = (tree: Tree, suffix: string, pattern: RegExp): ReadonlyMap<string, ReadonlyArray<Place>> => {
  const places = new Map<string, Array<Place>>()
  for (const file of tree.paths().filter((path) => path.endsWith(suffix))) {
    for (const [at, text] of tree.text(file).split("\n").entries()) {
      const name = pattern.exec(text)?.[1]
      if (name !== undefined) places.set(name, [...(places.get(name) ?? []), { file, line: at + 1 }])
    }
  }
  return places
}

/** Go names a test's package, but not its file. */
export const locateGo = (tree: Tree, results: Results): Results => {
  const places = declarations(tree, "_test.go", GO_TEST)
  const modules = tree
    .paths()
    .filter((path) => nameOf(path) === "go.mod")
    .map((path) => ({ folder: folderOf(path), name: /^module\s+"?([^\s"]+)/m.exec(tree.text(path))?.[1] ?? "?" }))
    .toSorted((a, b) => b.name.length - a.name.length)
  const locate = ({ file: importPath = "", ...test }: TestResult): TestResult => {
    const owner = modules.find(({ name }) => isWithin(name, importPath))
    const folder = joinPath(owner?.folder ?? "", importPath.slice(owner?.name.length))
    if (test.wholeFile) return { ...test, name: folder || ".", file: folder || "." }
    return { ...test, ...places.get(test.name.split("/")[0] ?? "")?.find(({ file }) => folderOf(file) === folder) }
  }
  return { ...results, tests: results.tests.map(locate) }
}

/** cargo names a test's module and the root file of its target, from its own package's folder. */
export const locateRust = (tree: Tree, results: Results): Results => {
  const places = declarations(tree, ".rs", RUST_FUNCTION)
  const locate = (test: TestResult): TestResult => {
    const target = test.file
    if (target === undefined) return test
    const isTarget = (file: string): boolean => `/${file}`.endsWith(`/${target}`)
    const modules = test.name.split("::")
    const likeness = ({ file }: Place): number =>
      2 * file.split(/[/.]/).filter((part) => modules.includes(part)).length + Number(isTarget(file))
    const [best] = (places.get(modules.at(-1) ?? "") ?? [])
      .filter(({ file }) => `/${file}`.includes(`/${folderOf(target)}/`))
      .toSorted((a, b) => likeness(b) - likeness(a))
    return { ...test, ...(best ?? { file: tree.has(target) ? target : tree.paths().find(isTarget) }) }
  }
  return { ...results, tests: results.tests.map(locate) }
}

/** A `-run` pattern for the tests that these Go files declare. Empty if one declares none, such as a suite's methods. */
export const goTestsIn = (tree: Tree, files: ReadonlyArray<string>): string => {
  const names = files
    .filter((file) => file.endsWith(".go"))
    .map((file) => tree.text(file))
    .map((text) =>
      /^func \(.*\) Test/m.test(text) ? [] : text.split("\n").flatMap((line) => GO_TEST.exec(line)?.[1] ?? []),
    )
  const pattern = `^(${names.flat().join("|")})$`
  return names.length === 0 || names.some((found) => found.length === 0) || pattern.length > 50_000 ? "" : pattern
}

/** cargo's flags for these files, if each is an integration test of a package with no workspace. Else empty. */
export const cargoTargetsOf = (tree: Tree, files: ReadonlyArray<string>): string => {
  const sources = files.filter((file) => file.endsWith(".rs"))
  const isOwnTarget = (file: string): boolean => /^tests\/[\w-]+\.rs$/.test(file) && tree.has(file)
  if (!sources.every(isOwnTarget) || /^\[\[test|^\[workspace|autotests/m.test(tree.text("Cargo.toml"))) return ""
  return sources.map((file) => `--test ${nameOf(file).slice(0, -".rs".length)}`).join(" ")
}
