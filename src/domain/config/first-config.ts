import { Document } from "yaml"
import type { Config } from "./schema.ts"

export const SCHEMA_FILE = "config.schema.json"

export interface Detected {
  readonly tracker: Config["tracker"]
  /** The presets whose CLIs are installed, best first. */
  readonly agents: ReadonlyArray<string>
  readonly verify: Readonly<Record<"setup" | "build" | "format" | "checks" | "commands", ReadonlyArray<string>>>
}

/** What `school init` writes. Only the first agent is approved: the others would spend money that nobody asked to. */
export const firstConfig = ({ tracker, agents: [agent, ...others], verify }: Detected): string => {
  const found = Object.entries(verify).filter(([, lines]) => lines.length > 0)
  const document = new Document({
    tracker,
    ...(agent === undefined ? {} : { agents: [{ name: agent }] }),
    ...(found.length === 0 ? {} : { verify: Object.fromEntries(found) }),
    budget: { issue_usd: 5, day_usd: 50 },
  })
  document.commentBefore = ` yaml-language-server: $schema=${SCHEMA_FILE}\n Every key is optional. A list of commands that is left out is detected.`
  if (others.length > 0) document.comment = ` Also installed, to add under agents: ${others.join(", ")}`
  return document.toString({ lineWidth: 0 })
}
