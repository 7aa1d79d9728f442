import { type Change, type Overlay, overlayTaking, partsOf, testParts, touches } from "./change.ts"
import { TEST_DECLARATION } from "./code.ts"
import { type FileClass, isFixture } from "./paths.ts"

/** Each check's checkout, as an overlay on the change's commit, or the name of a run that it would only repeat. */
export interface Checkouts {
  readonly candidate: Overlay
  /** Whether the candidate would be the base again, as when only the harness changed. */
  readonly isBase: boolean
  readonly held: Overlay | "candidate" | "baseline"
  readonly before: Overlay | "candidate" | "baseline"
  /** The files that hold every test that the change adds or edits. Undefined if a helper or a fixture changed too. */
  readonly testFiles: ReadonlyArray<string> | undefined
}

const CLASSES: ReadonlyArray<FileClass> = ["source", "test", "dependency", "docs", "harness"]

export const checkoutsFor = (change: Change, ownHarness: boolean): Checkouts => {
  // A lock that follows a repointed manifest cannot be installed without it.
  const repointed = partsOf(change, "harness").some((part) => part.repointed)
  const taken = CLASSES.filter((name) => ownHarness || (name !== "harness" && !(repointed && name === "dependency")))
  const taking = (classes: ReadonlyArray<FileClass>): Overlay => overlayTaking(change, new Set(classes))
  const without = (left: FileClass): Overlay => taking(taken.filter((name) => name !== left))
  const onlyTests = !taken.some((name) => name !== "test" && touches(change, name))
  const tests = testParts(change).filter(({ after }) => after !== null)
  const holdTests = tests.filter(({ path, newText }) => !isFixture(path) && TEST_DECLARATION.test(newText))
  const narrow = holdTests.length > 0 && tests.every((part) => part.before === null || holdTests.includes(part))
  const candidate = taking(taken)
  const isBase = onlyTests && !touches(change, "test")
  const testFiles = narrow ? holdTests.map(({ path }) => path) : undefined
  if (!touches(change, "test")) return { candidate, isBase, held: "candidate", before: "baseline", testFiles }
  if (onlyTests) return { candidate, isBase, held: "baseline", before: "candidate", testFiles }
  // New tests keep the dependencies that they need, unless those are the very change to be proved.
  const before = touches(change, "source") ? without("source") : taking(["test"])
  return { candidate, isBase, held: without("test"), before, testFiles }
}
