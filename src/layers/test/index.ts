export { type TestOptions, testLayer } from "./school.ts"
export type { Script } from "./scripted.ts"
export { emptyMemoryState, type MemoryState, StateMemory, stateOver } from "./state.ts"
export { makeWorld, type World } from "./world.ts"
