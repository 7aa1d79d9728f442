import type { Command } from "commander"

export const defineCrews = (_program: Command): void => {}
