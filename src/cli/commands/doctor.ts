import * as Effect from "effect/Effect"
import type { Tone } from "../../domain/story/words.ts"
import { plural } from "../../domain/text.ts"
import type { Check } from "../../layers/doctor/check.ts"
import { examine } from "../../layers/doctor/index.ts"
import { liveLayer } from "../../layers/live.ts"
import { execute } from "../execute.ts"
import { EXIT } from "../exit-codes.ts"
import { type OutputOptions, printResult } from "../output.ts"
import { plain } from "../render/plain.ts"
import { fit, terminalOf, widthOf } from "../render/terminal.ts"

export interface DoctorOptions extends OutputOptions {
  readonly strict?: boolean
}

const WIDEST_NAME = 24
const TONES: Record<Check["status"], Tone> = { ok: "good", off: "quiet", warn: "attention", fail: "bad" }

const render = (checks: ReadonlyArray<Check>, failed: number): string => {
  const { wrap, sign } = terminalOf()
  const width = Math.min(Math.max(...checks.map(({ name }) => widthOf(plain(name)))), WIDEST_NAME)
  const rows = checks.map(({ name, status, detail, fix }) =>
    wrap(`${sign(TONES[status])} ${fit(plain(name), width)}  `, plain(fix === null ? detail : `${detail} ${fix}`)),
  )
  return [...rows, "", failed === 0 ? "Ready for `school run`." : `${plural(failed, "check")} failed.`].join("\n")
}

export const doctor = (options: DoctorOptions): Promise<void> =>
  execute(
    options,
    Effect.gen(function* () {
      const checks = yield* examine(options.strict === true)
      const failed = checks.filter(({ status }) => status === "fail").length
      printResult(options, { ok: failed === 0, checks }, () => render(checks, failed))
      return failed === 0 ? EXIT.done : EXIT.missing
    }).pipe(Effect.provide(liveLayer())),
  )
