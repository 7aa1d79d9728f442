import { type Command, InvalidArgumentError, Option } from "commander"

type Exam = typeof import("../commands/exam.ts")
type Learn = typeof import("../commands/learn.ts")

const exam = (): Promise<Exam> => import("../commands/exam.ts")
const learn = (): Promise<Learn> => import("../commands/learn.ts")

const between =
  (least: number, most: number) =>
  (typed: string): number => {
    if (/^\d+$/.test(typed.trim()) && Number(typed) >= least && Number(typed) <= most) return Number(typed)
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`)
  }

const dollars = (typed: string): number => {
  const amount = Number(/^\$?(\d*\.?\d+)$/.exec(typed.trim())?.[1])
  if (amount > 0) return amount
  throw new InvalidArgumentError("Give an amount of dollars above 0, such as 20 or 7.50.")
}

const BUDGET = ["--budget <usd>", "spend up to this much, instead of what is left of today's budget", dollars] as const

const subcommand = (parent: Command, name: string, description: string): Command =>
  parent.command(name).description(description).option("--json", "print one JSON document")

const defineExam = (parent: Command): void => {
  subcommand(parent, "build", "Mine the history for commits whose tests fail before and pass after. Needs no model.")
    .option("--commits <n>", "how many commits to read", between(1, 20_000), 500)
    .option("--tasks <n>", "stop at this many tasks", between(10, 1000), 60)
    .option("--recheck", "first drop the tasks that no longer hold")
    .action(async (options) => (await exam()).build(options))
  subcommand(parent, "run", "Have each agent solve the tasks, and grade it with the hidden tests.")
    .option("--agent <name>", "only this agent; may be repeated", (name, names?: Array<string>) => [
      ...(names ?? []),
      name,
    ])
    .addOption(new Option("--set <set>", "which tasks").choices(["practice", "held-out"]).default("practice"))
    .option(...BUDGET)
    .option("--again", "sit every task again, instead of only those without a mark")
    .action(async (options) => (await exam()).run(options))
}

const defineLearn = (parent: Command): void => {
  subcommand(parent, "status", "Show the scores, and every proposal with its trial.").action(async (options) =>
    (await learn()).status(options),
  )
  subcommand(parent, "propose", "Turn repeated failures into one change of a skill, a route or a policy.")
    .option("--skill <file>", "propose this file's text as a skill instead")
    .action(async (options) => (await learn()).propose(options))
  subcommand(parent, "trial", "Run the open proposal and its baseline on the held-out tasks.")
    .option("--repeats <n>", "runs of each task on each side; fixed once the trial has begun", between(1, 10), 3)
    .option(...BUDGET)
    .action(async (options) => (await learn()).trial(options))
  subcommand(parent, "promote <id>", "Put in force a change whose trial showed a gain.").action(async (id, options) =>
    (await learn()).promote(id, options),
  )
  for (const [kind, description] of [
    ["revert", "Take back a promoted change."],
    ["discard", "Drop the open proposal."],
  ] as const) {
    subcommand(parent, `${kind} <id> [reason]`, description).action(async (id, reason, options) =>
      (await learn()).withdraw(kind, id, reason ?? "", options),
    )
  }
}

export const defineLearning = (program: Command): void => {
  defineExam(program.command("exam").description("Measure agents on this repository's own history."))
  defineLearn(program.command("learn").description("Propose, try and promote one change at a time."))
}
