import * as Either from "effect/Either"
import { parse } from "shell-quote"
import { joinPath } from "./tree.ts"

export const quoted = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`

export const inFolder = (folder: string, line: string): string =>
  folder === "" ? line : `cd ${quoted(folder)} && ${line}`

/** An entry of several lines fails with the first of them that does, as a workflow's `run` does. */
export const failingFast = (entry: string): string => (entry.trim().includes("\n") ? `set -e\n${entry}` : entry)

const COMPOUND = /(?:^|[;&|\n] *)(?:if|for|while|until|case|function|\{) |<<|;/

/** The commands that `&&` and line ends join, as typed. A line with a loop, a condition or a `;` stays whole. */
export const commandsOf = (script: string): ReadonlyArray<string> => {
  const text = script.replaceAll("\\\n", " ").replace(/^[ \t]*#.*$/gm, "")
  const masked = text.replace(/'[^']*'|"(?:[^"\\]|\\[^])*"|\([^()]*\)/g, (inner) => "_".repeat(inner.length))
  const cuts = COMPOUND.test(masked) ? [] : [...masked.matchAll(/&&|\n/g)]
  return [0, ...cuts.map((cut) => cut.index + cut[0].length)]
    .map((start, at) => text.slice(start, cuts[at]?.index).trim())
    .filter((command) => command !== "")
}

/** Variables stay as typed. An operator is a word of its own. */
export const wordsOf = (command: string): ReadonlyArray<string> =>
  Either.getOrElse(
    Either.try(() => parse(command, (name) => `$${name}`)),
    () => [],
  ).flatMap((word) =>
    typeof word === "string" ? word : "pattern" in word ? word.pattern : "op" in word ? word.op : [],
  )

const LAUNCHER =
  /^(?:\w+=(?:'[^']*'|"[^"]*"|[^\s'"])*|env|time|exec|cross-env|npx(?: --?[\w-]+)*|(?:npm|pnpm|yarn) exec(?: --)?|python[\d.]* (?:-[A-Z]\S* )*-m)\s+|^\S*node_modules\/\.bin\//

/** A command from its program on: without the variables that it sets, `npx` and the like. */
export const bare = (command: string): string => {
  let rest = command
  while (LAUNCHER.test(rest)) rest = rest.replace(LAUNCHER, "")
  return rest
}

export interface Placed {
  readonly folder: string
  readonly command: string
}

/** Each command of a script, with the folder that the `cd`s before it lead to. */
export const placed = (script: string, start = ""): ReadonlyArray<Placed> => {
  let folder = start
  return commandsOf(script).flatMap((command) => {
    const [program, target, ...rest] = wordsOf(command)
    if (program !== "cd" || target === undefined || rest.length > 0 || /^[/~-]|\$/.test(target))
      return [{ folder, command }]
    folder = joinPath(folder, target)
    return []
  })
}

/** The root, and each folder that these lines run something in. */
export const foldersOf = (lines: ReadonlyArray<string>): ReadonlyArray<string> => [
  ...new Set(["", ...lines.flatMap((line) => placed(line)).map(({ folder }) => folder)]),
]
