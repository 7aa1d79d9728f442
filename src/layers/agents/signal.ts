import { closeSync, constants, openSync, writeSync } from "node:fs"

/** How long a CLI has to report its cost once it has been interrupted. */
export const REPORT_WITHIN_MS = 3000

/**
 * Names a signal to the relay that reads this pipe. False if none does: so a pid that another process has since been
 * given is never signalled.
 */
export const signalThrough = (pipe: string, name: "INT" | "TERM" | "KILL"): boolean => {
  try {
    const descriptor = openSync(pipe, constants.O_WRONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW)
    try {
      return writeSync(descriptor, `${name}\n`) > 0
    } finally {
      closeSync(descriptor)
    }
  } catch {
    return false
  }
}
