import type { Command } from "commander"
import type { DoctorOptions } from "../commands/doctor.ts"
import type { OutputOptions } from "../output.ts"

export const defineCrews = (program: Command): void => {
  program
    .command("doctor")
    .description("Check all that a cycle needs, with one real call to each agent. Exits 3 if a check fails.")
    .option("--strict", "also fail if the gate could not run: no Nix, a broken verifyShell, no test command")
    .option("--json", "print the checks as JSON")
    .action(async (options: DoctorOptions) => (await import("../commands/doctor.ts")).doctor(options))

  program
    .command("sweep")
    .description("Clean up after dead runs. Their work is captured first.")
    .option("--json", "print what was swept as JSON")
    .action(async (options: OutputOptions) => (await import("../commands/sweep.ts")).sweep(options))
}
