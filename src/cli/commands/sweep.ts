import * as Effect from "effect/Effect"
import type { Tone } from "../../domain/story/words.ts"
import { OrcaLive } from "../../layers/crews/orca.ts"
import { sweepAll, type Swept } from "../../layers/crews/sweep.ts"
import { liveLayer } from "../../layers/live.ts"
import { execute } from "../execute.ts"
import { type OutputOptions, printResult } from "../output.ts"
import { plain } from "../render/plain.ts"
import { terminalOf } from "../render/terminal.ts"

const TONES: Record<Swept["result"], Tone> = { removed: "good", running: "active", kept: "attention" }

const render = (swept: ReadonlyArray<Swept>): string => {
  const { wrap, sign } = terminalOf()
  const rows = swept.map(({ dispatch, result, detail }) =>
    wrap(`${sign(TONES[result])} ${result.padEnd(7)}  `, plain(`${dispatch}: ${detail}`)),
  )
  return rows.join("\n") || "Nothing to sweep."
}

export const sweep = (options: OutputOptions): Promise<void> =>
  execute(
    options,
    sweepAll.pipe(
      Effect.map((swept) => printResult(options, { swept }, () => render(swept))),
      Effect.provide(OrcaLive),
      Effect.provide(liveLayer()),
    ),
  )
