import type { Command } from "commander"

export const defineViews = (_program: Command): void => {}
