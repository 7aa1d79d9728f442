import { bare, inFolder, type Placed, placed, wordsOf } from "../shell.ts"
import { filesAt, joinPath, nameOf, type Tree } from "../tree.ts"
import { cargoInstaller, goInstaller } from "./compiled.ts"
import type { Context, Install, Installer } from "./install.ts"
import { LOCKFILES, nodeInstaller } from "./node.ts"
import { pipInstaller } from "./python.ts"

/** All that a cached setup can see and does. It is the cache's key, so nothing else can shape what is cached. */
export interface Recipe extends Required<Install> {
  /** Some of its lines are not a package manager's, and may need more than the inputs that we could name. */
  readonly guessed: boolean
  /** The project's own scripts, which need all of a checkout and so run in each. */
  readonly uncached: ReadonlyArray<string>
}

const INSTALLERS: ReadonlyArray<readonly [RegExp, Installer]> = [
  [/^(?:npm (?:ci|install|i|clean-install)|pnpm (?:install|i)|yarn install|yarn(?=(?: -\S+)*$))(?: |$)/, nodeInstaller],
  [/^pip3? install /, pipInstaller],
  [/^cargo fetch\b/, cargoInstaller],
  [/^go mod download\b/, goInstaller],
]

const installerOf = ({ command }: Placed): Installer | undefined =>
  wordsOf(command).some((word) => /^[|;&<>(]+$/.test(word))
    ? undefined
    : INSTALLERS.find(([pattern]) => pattern.test(bare(command)))?.[1]

const runsOwnScript = (command: Placed): boolean =>
  installerOf(command) === undefined &&
  /^(?:make|npm run|pnpm|yarn|lerna|turbo|tsc|go|cargo)\b/.test(bare(command.command))

const MANIFEST = /^(?:package\.json|pyproject\.toml|requirements.*\.txt|Gemfile|composer\.json|.*\.lock|\.npmrc)$/

/** Any other line is taken to depend on the manifests, and on the files and folders that it names. */
const guess = (tree: Tree, line: string): Install => ({
  inputs: [
    ...tree.paths().filter((path) => MANIFEST.test(nameOf(path)) || LOCKFILES.includes(nameOf(path))),
    ...placed(line)
      .flatMap(({ folder, command }) => wordsOf(command).map((word) => joinPath(folder, word)))
      .flatMap((path) => (path === "" ? [] : filesAt(tree, path))),
  ],
  scripts: [line],
})

/** Without `guessing`, only package managers' own installs are cached. */
export const recipeOf = (lines: ReadonlyArray<string>, context: Context, guessing: boolean): Recipe => {
  // Installs are taken from the front only: a line before them could change what they do.
  const known: Array<Placed> = []
  const rest: Array<string> = []
  for (const line of lines) {
    const commands = placed(line)
    const firstOther = rest.length > 0 ? 0 : commands.findIndex((command) => installerOf(command) === undefined)
    known.push(...commands.slice(0, firstOther < 0 ? undefined : firstOther))
    if (firstOther === 0) rest.push(line)
    else if (firstOther > 0)
      rest.push(
        commands
          .slice(firstOther)
          .map(({ folder, command }) => `(${inFolder(folder, command)})`)
          .join(" && "),
      )
  }
  const firstOwn = rest.findIndex((line) => !guessing || placed(line.replace(/[()]/g, "")).some(runsOwnScript))
  const guessed = firstOwn < 0 ? rest : rest.slice(0, firstOwn)
  const installs = [
    ...INSTALLERS.flatMap(([, installer]) =>
      installer(
        known.filter((command) => installerOf(command) === installer),
        context,
      ),
    ),
    ...guessed.map((line) => guess(context.tree, line)),
  ]
  const written = new Map(
    installs.flatMap((install) => install.written ?? []).filter(([path]) => !path.startsWith("..")),
  )
  return {
    inputs: [...new Set(installs.flatMap((install) => install.inputs ?? []))]
      .filter((path) => !written.has(path))
      .toSorted(),
    written: [...written],
    fetch: installs.flatMap((install) => install.fetch ?? []),
    scripts: installs.flatMap((install) => install.scripts ?? []),
    guessed: guessed.length > 0,
    uncached: rest.slice(guessed.length),
  }
}
