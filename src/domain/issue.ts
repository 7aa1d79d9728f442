import type { Difficulty } from "./envelope.ts"

export const MAX_ISSUE_BYTES = 1_000_000

/** A unit of work, from any tracker. Its title and body are untrusted text. */
export interface Issue {
  readonly id: string
  readonly title: string
  readonly body: string
  /** Lower case. */
  readonly labels: ReadonlyArray<string>
  readonly dependsOn: ReadonlyArray<string>
  readonly difficulty?: Difficulty | undefined
  readonly url?: string | undefined
  readonly bdId?: string | undefined
  readonly planId?: string | undefined
  readonly planUnit?: string | undefined
  readonly wayfinderId?: string | undefined
  readonly knowledgeAnchor?: string | undefined
}

/** An issue that cannot be taken as it stands. The others go on. */
export interface RefusedIssue {
  readonly id: string
  readonly reason: string
}

export type IssueDraft = Partial<Issue> & Pick<Issue, "id">

export const issueOf = (draft: IssueDraft): Issue => ({
  title: `Issue ${draft.id}`,
  body: "",
  labels: [],
  dependsOn: [],
  ...draft,
})
