import { nameOf, parsedTable } from "../tree.ts"
import { CARGO_SETTINGS } from "./compiled.ts"
import { LOCKFILES, MANAGER_SETTINGS, specifiersOf } from "./node.ts"
import { REQUIREMENTS } from "./python.ts"

const GIT_SOURCE = /\b(?:git\+\w+:|git:\/\/|git@|github:|gitlab:|bitbucket:|codeload\.github\.com)[^"'\s]*/g

/** A name with its extras, versions and markers. For nothing else can pip be held to wheels, which run no code. */
const isPlainRequirement = (line: string): boolean =>
  /^\w(?:[\w.,;<>=!~*+'"()[\]-]| (?!-))*$/.test(line.replace(/ --hash=\w+:\w+/g, "").trimEnd())

export const isSettings = (path: string): boolean =>
  [...MANAGER_SETTINGS, ...CARGO_SETTINGS].some((name) => `/${path}`.endsWith(`/${name}`))

/**
 * What in an input of setup could run a program while fetching, or send a login elsewhere: a package manager's
 * settings and plugins, a dependency on a git repository, which is built as it is fetched, and pip's options, URLs and
 * paths. The caller's logins are used only if the base has each of these too.
 */
export const risksIn = (path: string, text: () => string): ReadonlyArray<string> => {
  const name = nameOf(path)
  if (isSettings(path) || /(?:^|\/)\.yarn\/(?:releases|plugins)\//.test(path)) return [text()]
  if (name === REQUIREMENTS)
    return text()
      .split("\n")
      .filter((line) => !isPlainRequirement(line))
  if (LOCKFILES.includes(name)) return text().match(GIT_SOURCE) ?? []
  if (name !== "package.json") return []
  return specifiersOf(parsedTable(() => JSON.parse(text()))).filter(
    (specifier) => specifier.includes("/") && !/^(?:file|link|npm|workspace):|^\./.test(specifier),
  )
}
