import { oneLine } from "../domain/text.ts"
import type { Exited } from "../services/process.ts"

const MAX_SAID = 600

/** Why a program failed: how it ended, and the end of what it printed. */
export const lastWords = (
  { code, signal, timedOut, stdout, stderr }: Exited,
  redact: (text: string) => string,
): string => {
  const how = timedOut ? "ran out of time" : code === null ? `was killed by ${signal}` : `exited with code ${code}`
  const lines = redact(stderr.toString().trim() || stdout.toString().trim()).split("\n")
  const said = oneLine(lines.slice(-4).join(" ")).slice(-MAX_SAID)
  return said === "" ? `${how}.` : `${how}: ${said.replace(/(?<![.!?])$/, ".")}`
}
