export const EXIT = { done: 0, failed: 1, usage: 2, missing: 3, needsPerson: 4 } as const
