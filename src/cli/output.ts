import { redactor, secretValues } from "../domain/redaction.ts"
import { scrub as everyText } from "../domain/state/scrub.ts"

export interface OutputOptions {
  readonly json?: boolean | undefined
}

/** The last guard before anything that we did not write ourselves is shown. */
export const scrub: (text: string) => string = redactor({
  values: secretValues(process.env),
  homes: [process.env["HOME"] ?? ""],
})

export const printJson = (value: unknown): void =>
  void process.stdout.write(`${JSON.stringify(everyText(value, scrub), null, 2)}\n`)

/** A command's answer: one JSON document with `--json`, else the text. */
export const printResult = (options: OutputOptions, value: unknown, text: () => string): void =>
  options.json ? printJson(value) : void process.stdout.write(`${text()}\n`)
