import * as Effect from "effect/Effect"
import { decodeLossy } from "../../domain/text.ts"
import { failingFast, quoted } from "../../domain/toolchain/shell.ts"
import type { Unavailable } from "../../services/errors.ts"
import type { Env } from "../../services/project.ts"
import { type Confinement, Sandbox } from "../../services/sandbox.ts"
import type { CommandRun, VerifyPlan } from "../../services/toolchain.ts"
import { plainPath } from "../sandbox/paths.ts"

const OUTPUT_BYTES = 64_000

/** Where a line runs and what it sees. */
export interface Site {
  readonly plan: VerifyPlan
  readonly cwd: string
  readonly env: Env
  readonly confinement: Confinement
}

export interface Line {
  /** As the user knows it. */
  readonly command: string
  /** What the shell is given, where that is more. */
  readonly script?: string
  readonly onOutput?: (chunk: Buffer) => void
}

/** Runs a shell line in the sandbox, and in the Nix shell if there is one. Both of its streams arrive as one, in order. */
export const runLine = (site: Site, line: Line): Effect.Effect<CommandRun, Unavailable, Sandbox> =>
  Effect.gen(function* () {
    let lines: number | undefined
    const countLines = (chunk: Buffer): void => {
      for (let at = chunk.indexOf("\n"); at >= 0; at = chunk.indexOf("\n", at + 1)) lines = (lines ?? 0) + 1
    }
    const { command, script = failingFast(command), onOutput = countLines } = line
    const hook = site.plan.shell?.hook.trim() ?? ""
    const argv =
      hook === ""
        ? ["/bin/sh", "-c", `exec 2>&1\n${script}`]
        : ["bash", "-c", `exec 2>&1\neval ${quoted(hook)} >/dev/null\n${script}`]
    const timeoutMs = site.plan.settings.timeout
    const { code, timedOut, stdout, stderr, ms } = yield* (yield* Sandbox).run(
      { argv, cwd: site.cwd, env: site.env, timeoutMs, keepBytes: OUTPUT_BYTES, onStdout: onOutput },
      site.confinement,
    )
    // Half a credential could no longer be recognised, so a word that was cut is dropped.
    const printed = decodeLossy(stdout).replace(stdout.length >= OUTPUT_BYTES ? /^\S*/ : /^/, "")
    return {
      command,
      code,
      timedOut,
      tests: null,
      complete: !timedOut,
      output: (printed + decodeLossy(stderr)).replaceAll(plainPath(site.cwd), site.cwd),
      lines,
      ms,
    }
  })
