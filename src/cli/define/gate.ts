import type { Command } from "commander"

export const defineGate = (_program: Command): void => {}
