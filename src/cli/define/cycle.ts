import { type Command, InvalidArgumentError, Option } from "commander"
import type { RunOptions } from "../commands/run.ts"
import type { OutputOptions } from "../output.ts"

const JSON_HELP = "print one JSON document"

const amount = (text: string): number => {
  if (!/^\d+(?:\.\d+)?$/.test(text)) throw new InvalidArgumentError("It must be a number, 0 or more.")
  return Number(text)
}

const count = (text: string): number => {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 0 or more.")
  return Number(text)
}

const collect = (id: string, earlier: ReadonlyArray<string> = []): ReadonlyArray<string> => [...earlier, id.normalize()]

const choosingIssues = (command: Command): Command =>
  command
    .option("--issue <id>", "only this issue; may be repeated", collect)
    .option("--max <n>", "work on at most this many issues", count)

const DECISIONS = [
  ["approve <id> [reason]", "approve", "Waive the gate for a draft that both judges passed."],
  ["reject <id> [reason]", "reject", "Turn the work down; the route fails, and the school learns."],
  ["fix <id> <text>", "fix", "Ask for a change, or answer the agent's question."],
  ["retry <id> [reason]", "retry", "Try a failed or waiting issue again, with a new budget."],
  ["cancel <id> [reason]", "cancel", "Stop work on an issue; what was done is kept."],
] as const

export const defineCycle = (program: Command): void => {
  program
    .command("demo")
    .description("Run the whole pipeline on a sample, with no key or network.")
    .option("--keep <dir>", "leave the sample repository in this new folder")
    .option("--json", JSON_HELP)
    .action(async (options: OutputOptions) => (await import("../commands/demo.ts")).demo(options))
  program
    .command("init")
    .description("Write .school/config.yaml and run the baseline.")
    .option("--github", "take issues from GitHub, and write the workflow")
    .addOption(new Option("--self-hosted", "the workflow runs on your own runner").implies({ github: true }))
    .addOption(new Option("--pages", "the workflow publishes the board to Pages").implies({ github: true }))
    .option("--entire", "turn on Entire's session tracking in this checkout")
    .option("--no-baseline", "do not run the project's tests")
    .option("--json", JSON_HELP)
    .action(async (options: OutputOptions & { baseline: boolean }) =>
      (await import("../commands/init.ts")).init(options),
    )
  choosingIssues(program.command("run").description("Run one cycle over the ready issues."))
    .option("--until <time>", "start no issue after this: 06:30, 8h or an ISO time")
    .option("--watch", "repeat the cycle")
    .option("--interval <duration>", "the pause between cycles", "30s")
    .option("--crews <n>", "this worker's share of crews", count)
    .option("--budget-usd <dollars>", "this worker's share of the day's dollars", amount)
    .option("--budget-minutes <minutes>", "this worker's share of the day's time", amount)
    .option("--json", JSON_HELP)
    .action(async (options: RunOptions) => (await import("../commands/run.ts")).run(options))
  choosingIssues(program.command("plan").description("Show what run would take now. Changes nothing."))
    .option("--json", `${JSON_HELP}, with a job matrix`)
    .action(async (options: RunOptions) => (await import("../commands/plan.ts")).plan(options))
  for (const [usage, kind, description] of DECISIONS) {
    program
      .command(usage)
      .description(description)
      .option("--json", JSON_HELP)
      .action(async (id: string, text: string | undefined, options: OutputOptions) =>
        (await import("../commands/decide.ts")).decideOn(id, { kind, text }, options),
      )
  }
}
