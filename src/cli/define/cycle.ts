import type { Command } from "commander"

export const defineCycle = (_program: Command): void => {}
