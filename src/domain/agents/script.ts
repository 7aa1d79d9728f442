const SHELL = /(?:^|\/)(?:ba|da|z)?sh$/
const INTERPRETER = /^(?:\/.*\/)?(?:(?:ba|da|z)?sh|node|tsx|bun|python[\d.]*|ruby|perl|php|exec|env)$/
const SIMPLE_COMMAND = /(?<=^|[;&|(\n])[\p{L}\p{N}_ \t./@=+~-]+/gu

/** Where the script is among a command's words: past any interpreter and its flags. -1 for a program on PATH. */
const scriptIndex = (words: ReadonlyArray<string>): number => {
  const index = words.findIndex((word) => !INTERPRETER.test(word) && !/^-|^\w+=/.test(word))
  return index === 0 && !words[0]?.includes("/") ? -1 : index
}

const quoted = (path: string): string => `'${path.replaceAll("'", String.raw`'\''`)}'`

/**
 * The command with each script that it runs, as in `./x`, `node x.js` and `sh -c "./x --flag"`, at the path that
 * `move` gives, if it gives one. Other words may be outputs, and are left alone.
 */
export const withScriptsMoved = (
  argv: ReadonlyArray<string>,
  move: (script: string) => string | null,
): ReadonlyArray<string> => {
  const moved = (words: ReadonlyArray<string>, spell: (path: string) => string): ReadonlyArray<string> => {
    const index = scriptIndex(words)
    const script = words[index]
    const path = script === undefined ? null : move(script)
    return path === null ? words : words.with(index, spell(path))
  }
  const [program = "", flag = "", line] = argv
  if (line === undefined || !SHELL.test(program) || !/^-[a-z]*c$/.test(flag)) return moved(argv, String)
  const inCommand = (command: string): string => {
    const words = [...moved(command.match(/\S+/g) ?? [], quoted)]
    return command.replace(/\S+/g, () => words.shift() ?? "")
  }
  return argv.with(2, line.replace(SIMPLE_COMMAND, inCommand))
}
