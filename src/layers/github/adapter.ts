export { instructions } from "./instructions.ts"
export { isDone, ready, withDiscussion } from "./issues.ts"
export { claim, present } from "./present.ts"
export { openSession, Session } from "./session.ts"
