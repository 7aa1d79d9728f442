import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Progress } from "../../services/progress.ts"
import type { OutputOptions } from "../output.ts"
import { isInteractive } from "../render/plain.ts"
import { logLines } from "./lines.ts"

const plainProgress = Layer.succeed(Progress, {
  emit: (event) =>
    Effect.sync(() => {
      const lines = logLines(event)
      if (lines.length > 0) process.stderr.write(`${lines.join("\n")}\n`)
    }),
})

/** On standard error: a live view on a terminal, and plain lines elsewhere or with `--json`. */
export const progressLayer = (options: OutputOptions): Layer.Layer<Progress> =>
  isInteractive(process.stderr) && !options.json
    ? Layer.unwrapEffect(Effect.promise(async () => (await import("./live.ts")).liveProgress(process.stderr)))
    : plainProgress
