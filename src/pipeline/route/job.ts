import type { Issue } from "../../domain/issue.ts"
import type { Claim } from "../../services/lease.ts"
import type { Shift } from "../shift.ts"

/** A claimed issue, being worked on in a cycle. */
export interface Job {
  readonly shift: Shift
  readonly claim: Claim
  readonly issue: Issue
}
