import { appendFileSync, readFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import type { Config } from "../../domain/config/schema.ts"
import type { GateResult } from "../../domain/gate/result.ts"
import { shortCommit } from "../../domain/story/words.ts"
import { onDisk } from "../../layers/files.ts"
import { verifyRef } from "../../layers/gate/verify-ref.ts"
import { configFrom } from "../../layers/project.ts"
import { BadInput, describeCause } from "../../services/errors.ts"
import { execute } from "../execute.ts"
import { EXIT } from "../exit-codes.ts"
import { type OutputOptions, printResult } from "../output.ts"
import { gateSummary } from "../render/gate-summary.ts"
import { renderGate } from "../render/gate.ts"

export interface VerifyOptions extends OutputOptions {
  readonly base?: string
  readonly config?: string
  readonly label?: ReadonlyArray<string>
  readonly fresh?: boolean
}

const exitCodeOf = ({ project_gate, needs_human }: GateResult): number => {
  if (project_gate === "fail") return needs_human ? EXIT.needsPerson : EXIT.failed
  return project_gate === "skipped" || project_gate === "unavailable" ? EXIT.missing : EXIT.done
}

const configInFile = (file: string): Effect.Effect<Config, BadInput> =>
  Effect.try({
    try: () => readFileSync(file),
    catch: (cause) =>
      new BadInput({
        problem: `The config cannot be read: ${describeCause(cause)}.`,
        fix: "Check the path after --config.",
      }),
  }).pipe(Effect.flatMap((bytes) => configFrom(bytes, file)))

export const verify = (ref: string, options: VerifyOptions): Promise<void> =>
  execute(
    options,
    Effect.gen(function* () {
      const config = options.config === undefined ? undefined : yield* configInFile(options.config)
      const { base, commit, result } = yield* verifyRef({ ...options, ref, config, labels: options.label })
      const summaryFile = process.env["GITHUB_STEP_SUMMARY"]
      if (summaryFile) yield* onDisk(() => appendFileSync(summaryFile, `${gateSummary(result)}\n`))
      const heading = `Verifying ${shortCommit(commit)} against ${shortCommit(base)}`
      printResult(options, result, () => `${heading}\n\n${renderGate(result)}`)
      return exitCodeOf(result)
    }),
  )
