import type { Command } from "commander"
import type { VerifyOptions } from "../commands/verify.ts"

const EXIT_CODES = `
Exit codes:
  0  passed            3  the gate could not run
  1  failed            4  needs a person's decision
  2  bad usage, config or ref`

export const defineGate = (program: Command): void => {
  program
    .command("verify")
    .description("Run the gate alone on a commit. Needs no model.")
    .argument("[ref]", "the commit to verify", "HEAD")
    .option("--base <ref>", "compare with the merge base of this ref (default: the default branch)")
    .option("--config <file>", "use this config, not the base commit's")
    .option(
      "--label <name>",
      "bug, refactor, behavior-change or harness-change; repeat it or use commas",
      (name: string, earlier?: ReadonlyArray<string>) => [...(earlier ?? []), ...name.split(",")],
    )
    .option("--fresh", "run the tests again, whatever is cached")
    .option("--json", "print the answer as JSON")
    .addHelpText("after", EXIT_CODES)
    .action(async (ref: string, options: VerifyOptions) => (await import("../commands/verify.ts")).verify(ref, options))
}
