const SHELL = /(?:^|\/)(?:ba|da|z)?sh$/
const INTERPRETER = /(?:^|\/)(?:(?:ba|da|z)?sh|node|tsx|bun|python[\d.]*|ruby|perl|php|exec|env)$/

/** The file that a command runs, and the same command with that file at another path. */
export interface Script {
  readonly path: string
  readonly at: (path: string) => ReadonlyArray<string>
}

/** Where the script is among a command's words: past any interpreter and its flags. -1 for a program on PATH. */
const scriptIndex = (words: ReadonlyArray<string>): number => {
  const isLauncher = (word: string): boolean =>
    (INTERPRETER.test(word) && !word.startsWith(".")) || /^-|^\w+=/.test(word)
  const index = words.findIndex((word) => !isLauncher(word))
  return index === 0 && !words[0]?.includes("/") ? -1 : index
}

/** Finds the script in `./x`, `node x.js` and `sh -c "./x --flag"`. Other words may be outputs, and are left alone. */
export const scriptOf = (argv: ReadonlyArray<string>): Script | null => {
  const [program = "", flag = "", line = ""] = argv
  if (SHELL.test(program) && /^-[a-z]*c$/.test(flag)) {
    const words = [...(/^[\p{L}\p{N}_\s./@=+-]*/u.exec(line)?.[0].matchAll(/\S+/g) ?? [])]
    const word = words[scriptIndex(words.map(([text]) => text))]
    if (word === undefined) return null
    const quoted = (path: string): string => `'${path.replaceAll("'", String.raw`'\''`)}'`
    return {
      path: word[0],
      at: (path) => argv.with(2, line.slice(0, word.index) + quoted(path) + line.slice(word.index + word[0].length)),
    }
  }
  const index = scriptIndex(argv)
  const path = argv[index]
  return path === undefined ? null : { path, at: (moved) => argv.with(index, moved) }
}
