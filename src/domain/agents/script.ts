const SHELL = /(?:^|\/)(?:ba|da|z)?sh$/
const INTERPRETER = /^(?:(?:\/.*\/)?(?:(?:ba|da|z)?sh|node|tsx|bun|deno|uv|python[\d.]*|ruby|perl|php)|\.|source)$/
/** What may stand before the program: a wrapper, a keyword, a flag, a variable, or a wrapper's number. */
const PRELUDE =
  /^(?:(?:\/.*\/)?(?:env|nice|nohup|timeout|time|npx)|exec|run|if|then|else|do|[{!]|-.*|\w+=.*|[\d.]+[smh]?)$/s

const WORD = String.raw`(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s;&|()<>'"\\\x60])+`
const WORDS = new RegExp(WORD, "gs")
/** A command's words up to its first redirection, and the rest of it. */
const SIMPLE_COMMAND = new RegExp(String.raw`((?:${WORD}[ \t]*)+)((?:[<>]+[ \t]*(?:${WORD}[ \t]*)*)*)`, "gs")

/** Where the script is among a command's words: past any wrapper and interpreter. -1 for a program on PATH. */
const scriptIndex = (words: ReadonlyArray<string>): number => {
  const index = words.findIndex((word) => !INTERPRETER.test(word) && !PRELUDE.test(word))
  const interpreted = words.slice(0, index).some((word) => INTERPRETER.test(word))
  return interpreted || words[index]?.includes("/") === true ? index : -1
}

const quoted = (path: string): string => `'${path.replaceAll("'", String.raw`'\''`)}'`

const unquoted = (word: string): string =>
  word.replace(/'([^']*)'|"([^"]*)"|\\(.)/gs, "$1$2$3").replace(/^\$(?:HOME|\{HOME\})(?=\/)/, "~")

/**
 * The command with each script that it runs, as in `./x`, `node x.js` and `sh -c "./x --flag"`, at the path that
 * `move` gives, if it gives one. Other words may be outputs, and are left alone.
 */
export const withScriptsMoved = (
  argv: ReadonlyArray<string>,
  move: (script: string) => string | null,
): ReadonlyArray<string> => {
  const moved = (
    typed: ReadonlyArray<string>,
    read: (word: string) => string,
    spell: (path: string) => string,
  ): ReadonlyArray<string> => {
    const words = typed.map(read)
    const index = scriptIndex(words)
    const script = words[index]
    const path = script === undefined ? null : move(script)
    return path === null ? typed : typed.with(index, spell(path))
  }
  const [program = "", flag = "", line] = argv
  if (line === undefined || !SHELL.test(program) || !/^-[a-z]*c$/.test(flag)) return moved(argv, String, String)
  const inCommand = (_: string, command: string, redirections: string): string => {
    const words = [...moved(command.match(WORDS) ?? [], unquoted, quoted)]
    return command.replace(WORDS, () => words.shift() ?? "") + redirections
  }
  return argv.with(2, line.replace(SIMPLE_COMMAND, inCommand))
}

/** Whether the word can only be the file that an interpreter in the argument list is to run. */
export const isScriptArgument = (argv: ReadonlyArray<string>, word: string): boolean =>
  INTERPRETER.test(argv[argv.indexOf(word) - 1] ?? "") && /^[\w./~-]+\.(?:[cm]?[jt]s|py|sh|rb|pl|php)$/.test(word)
