import type { Command } from "commander"

export const defineLearning = (_program: Command): void => {}
