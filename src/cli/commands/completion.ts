import type { RootCommand } from "@bomb.sh/tab"
import tab from "@bomb.sh/tab/commander"
import { Command } from "commander"

// A shell expands what it is offered, so an id with any other character is left out.
const PLAIN_ID = /^\w[\w.-]*$/

/** The library adds commands of its own to what it is given, so it gets a copy of the program's outline. */
const outlineOf = (program: Command): RootCommand => {
  const outline = new Command(program.name()).version(program.version() ?? "")
  for (const command of program.commands) if (!command.name().startsWith("complet")) outline.addCommand(command)
  return tab(outline, { completionCommandName: "completion" })
}

const issueIds = async (): Promise<ReadonlyArray<string>> => (await import("./issue-ids.ts")).issueIds()

export const printScript = (program: Command, shell: string): void =>
  outlineOf(program).setup(program.name(), program.name(), shell)

/** What the script calls on each press of Tab. */
export const complete = async (program: Command, words: ReadonlyArray<string>): Promise<void> => {
  const root = outlineOf(program)
  const [name = "", typed] = words
  const argument = root.commands.get(name)?.arguments.get("id")
  if (argument !== undefined && typed !== undefined) {
    const ids = (await issueIds()).filter((id) => PLAIN_ID.test(id))
    argument.handler = (offer) => ids.forEach((id) => offer(id, ""))
  }
  root.parse([...words])
}
