import { safeName } from "../names.ts"
import type { Route } from "../route/route.ts"
import { routeId } from "../route/view.ts"

export const STATE_BRANCH = "school-state"

/** Raised whenever an older release would misread the branch. Every release opens all earlier versions. */
export const FORMAT_VERSION = 1

// Every path is under `data/`.
export const FORMAT = "format.json"
export const JOURNALS = "journal"
export const INDEX = "index"
export const DIGESTS = "digests"
export const LAST_RUN = "last_run.json"
export const RETRY_ISSUES = "retry_issues.json"
export const CREW_RUNS = "crew_runs.json"
export const SCORES = "scores.json"
export const TRAJECTORIES = "trajectories"
const ENVELOPES = "envelopes"
const BOOKBAGS = "bookbags"

/** What a new branch holds before anything is known. */
export const SEEDS: ReadonlyMap<string, unknown> = new Map<string, unknown>([
  [FORMAT, { version: FORMAT_VERSION }],
  [LAST_RUN, { cycle_session_id: null, results: [] }],
  [RETRY_ISSUES, []],
  [CREW_RUNS, []],
  [SCORES, []],
  ["consolidation/index.json", { cycles: [] }],
])

/** One of 256 folders, so that a checkpoint rewrites small trees however many routes there are. */
const shardOf = (issue: string): string => {
  let hash = 0
  for (let at = 0; at < issue.length; at++) hash = Math.imul(hash ^ issue.charCodeAt(at), 0x9e3779b1)
  return (hash >>> 24).toString(16).padStart(2, "0")
}

export const journalPath = (issue: string): string => `${JOURNALS}/${shardOf(issue)}/${safeName(issue)}.jsonl`

export const indexPath = (issue: string): string => `${INDEX}/${shardOf(issue)}.json`

export const digestsPath = (issue: string): string => `${DIGESTS}/${shardOf(issue)}.jsonl`

export const envelopePath = ({ opened }: Route): string =>
  `${ENVELOPES}/${shardOf(opened.issue)}/${routeId(opened.bead)}.json`

export const bookbagPath = ({ opened }: Route): string => `${BOOKBAGS}/${shardOf(opened.issue)}/${opened.bead}.json`

const RESERVED = [FORMAT, JOURNALS, INDEX, DIGESTS, ENVELOPES, BOOKBAGS, LAST_RUN, RETRY_ISSUES, CREW_RUNS, SCORES]

/** Whether a document may be stored here: git accepts the path, and the journal does not own it. */
export const isDocumentPath = (path: string): boolean => {
  const parts = path.split("/")
  return !RESERVED.includes(parts[0] ?? "") && parts.every((part) => /^[^.\p{Cc}\\"][^\p{Cc}\\"]{0,249}$/u.test(part))
}

export const documentText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`
