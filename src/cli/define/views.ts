import { Argument, type Command, InvalidArgumentError, Option } from "commander"
import type { BoardOptions } from "../commands/board.ts"
import type { ServeOptions } from "../commands/serve.ts"
import type { OutputOptions } from "../output.ts"

const portOf = (text: string): number => {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("A port is from 0 to 65535.")
  return Number(text)
}

const folderOf = (text: string): string => {
  if (text === "") throw new InvalidArgumentError("Name a folder.")
  return text
}

export const defineViews = (program: Command): void => {
  program
    .command("status")
    .description("Show the open routes and the last 20 that ended.")
    .option("--json", "print every route as JSON, newest first")
    .action(async (options: OutputOptions) => (await import("../commands/status.ts")).status(options))

  program
    .command("explain")
    .description("Tell one route's whole story.")
    .argument("<id>", "an issue's id, for its newest route, or a route's id")
    .option("--json", "print the route as JSON")
    .action(async (id: string, options: OutputOptions) => (await import("../commands/explain.ts")).explain(id, options))

  program
    .command("board")
    .description("Build the board as one page, or serve it live.")
    .addOption(
      new Option("--out <dir>", "the folder for index.html (default: under the git directory)")
        .argParser(folderOf)
        .conflicts(["serve", "port"]),
    )
    .option("--serve", "serve it on loopback, with diffs and agents' logs")
    .addOption(
      new Option("--port <port>", "serve on this port (default: any free one)")
        .argParser(portOf)
        .implies({ serve: true }),
    )
    .option("--json", "print the file or the address as JSON")
    .action(async (options: BoardOptions & ServeOptions & { readonly serve?: boolean }) =>
      options.serve
        ? (await import("../commands/serve.ts")).serve(options)
        : (await import("../commands/board.ts")).buildBoard(options),
    )

  program
    .command("completion")
    .description("Print a shell's completion script.")
    .addArgument(new Argument("<shell>", "the shell").choices(["bash", "zsh", "fish", "powershell"]))
    .addHelpText(
      "after",
      "\nTo turn it on, add this to ~/.bashrc (likewise for zsh):\n  source <(school completion bash)",
    )
    .action(async (shell: string) => (await import("../commands/completion.ts")).printScript(program, shell))

  program
    .command("complete", { hidden: true })
    .argument("[words...]")
    .action(async (words: Array<string>) => (await import("../commands/completion.ts")).complete(program, words))
}
