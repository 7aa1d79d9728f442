import { Command, CommanderError } from "commander"
import manifest from "school-core/package.json" with { type: "json" }
import { defineCrews } from "./define/crews.ts"
import { defineCycle } from "./define/cycle.ts"
import { defineGate } from "./define/gate.ts"
import { defineLearning } from "./define/learning.ts"
import { defineViews } from "./define/views.ts"
import { EXIT } from "./exit-codes.ts"

/** Definitions import nothing heavy: each action loads its command on first use, so `--help` never loads Effect. */
export const runCli = async (argv: ReadonlyArray<string>): Promise<void> => {
  const program = new Command("school")
    .description("Turn issues into verified, judged branches.")
    .helpCommand("help [command]", "Show a command's usage.")
    .version(manifest.version)
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride()
  for (const define of [defineCycle, defineGate, defineCrews, defineLearning, defineViews]) define(program)
  try {
    await program.parseAsync(argv, { from: "user" })
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error
    if (error.exitCode === 0) return
    process.exitCode = EXIT.usage
    if (argv.includes("--json")) {
      console.log(
        JSON.stringify({
          error: { problem: error.message, fix: "Add --help to see the usage.", exit_code: EXIT.usage },
        }),
      )
    }
  }
}
