import { appendFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import type { Config } from "../../domain/config/schema.ts"
import type { GateResult } from "../../domain/gate/result.ts"
import { shortCommit } from "../../domain/story/words.ts"
import { oneLine } from "../../domain/text.ts"
import { onDisk } from "../../layers/files.ts"
import { verifyRef } from "../../layers/gate/verify-ref.ts"
import { readConfig } from "../../layers/project.ts"
import { BadInput, type Unavailable } from "../../services/errors.ts"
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

const configInFile = (file: string): Effect.Effect<Config, BadInput | Unavailable> =>
  Effect.filterOrFail(
    readConfig(file, file),
    (config) => config !== null,
    () => new BadInput({ problem: `There is no file ${oneLine(file)}.`, fix: "Check the path after --config." }),
  )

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
