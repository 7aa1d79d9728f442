import * as S from "effect/Schema"
import { Diagnosis } from "../envelope.ts"
import { currentRound, eventsOf, reasonOf, type Round, type Route } from "../route/route.ts"
import { TRAJECTORIES } from "../state/layout.ts"
import { bounded, oneLine } from "../text.ts"
import type { Passage } from "./context.ts"
import { wasRejected, workWasRejected } from "./lesson.ts"
import { best, type Query, relevance } from "./relevance.ts"
import { type Terms, termsOfText } from "./terms.ts"

const MAX_FILES = 30
const MAX_FINDINGS = 100
const MAX_LINE_CHARS = 300
const RECALLED = 3
// A match this much weaker than the best one shares only a stray word.
const WEAKEST_MATCH = 0.35

export const Remark = S.Struct({
  /** gate, cto, coo, entire or person. */
  from: S.String,
  class: S.String,
  file: S.NullOr(S.String),
  summary: S.String,
})
export type Remark = typeof Remark.Type

/** What is remembered of a route: no prompt, report or log. */
export const Trajectory = S.Struct({
  route_id: S.String,
  issue: S.String,
  title: S.String,
  domain: S.String,
  at: S.String,
  session_id: S.NullOr(S.String),
  agent: S.NullOr(S.String),
  outcome: S.Literal("merged", "accepted", "rejected", "failed", "open"),
  reason: S.String,
  files: S.Array(S.String),
  failures: S.Array(S.Struct({ agent: S.String, at: S.String, ...Diagnosis.fields })),
  /** From every round, the mended ones too: they are what the next agent can avoid. */
  findings: S.Array(Remark),
})
export type Trajectory = typeof Trajectory.Type

/** It begins with the time, since the oldest are dropped by name. */
export const trajectoryPath = ({ opened }: Route): string =>
  `${TRAJECTORIES}/${opened.at.replace(/[-:]/g, "").slice(0, 15)}-${opened.bead}.json`

const outcomeOf = (route: Route): Trajectory["outcome"] => {
  if (route.state === "closed") return "merged"
  if (route.state === "accepted") return "accepted"
  if (wasRejected(route)) return "rejected"
  return route.hold?.type === "AttemptFailed" ? "failed" : "open"
}

const remarksOn = ({ gate, reviews, sensor }: Round): ReadonlyArray<Remark> => [
  ...(gate?.findings ?? []).map(({ kind, file, summary }) => ({
    from: "gate",
    class: kind,
    file: file ?? null,
    summary,
  })),
  ...Object.entries({ ...reviews, entire: sensor }).flatMap(([from, review]) =>
    (review?.findings ?? []).map((finding) => ({ ...finding, from })),
  ),
]

const failuresIn = (route: Route): Trajectory["failures"] => {
  let agent = ""
  const failures = route.events.flatMap((event) => {
    if (event.type === "Dispatched") agent = event.dispatch.agent
    return event.type === "AttemptFailed" ? [{ agent, at: event.at, ...event.diagnosis }] : []
  })
  const at = route.transitions.at(-1)?.at ?? route.opened.at
  const rejection = workWasRejected(route) ? route.diagnosis : null
  return rejection === null ? failures : [...failures, { agent, at, ...rejection }]
}

/** The route is read from the journal, so its text is already redacted and is safe to cut. */
export const trajectoryOf = (route: Route, files: ReadonlyArray<string>): Trajectory => {
  const line = (text: string): string => bounded(oneLine(text), MAX_LINE_CHARS)
  const said = eventsOf(route, "Decided").flatMap(({ decision: { kind, text } }) =>
    (kind === "fix" || kind === "reject") && text !== ""
      ? [{ from: "person", class: kind, file: null, summary: text }]
      : [],
  )
  const remarks = [...said, ...route.rounds.toReversed().flatMap(remarksOn)].map((remark): Remark => ({
    from: remark.from,
    class: line(remark.class),
    file: remark.file && line(remark.file),
    summary: line(remark.summary),
  }))
  const dispatch = currentRound(route)?.dispatch
  return {
    route_id: `route-${route.opened.bead}`,
    issue: route.opened.issue,
    title: line(route.opened.title),
    domain: route.classified.classification.domain,
    at: route.transitions.at(-1)?.at ?? route.opened.at,
    session_id: dispatch?.cycle ?? null,
    agent: dispatch?.agent ?? null,
    outcome: outcomeOf(route),
    reason: line(reasonOf(route)),
    files: files.slice(0, MAX_FILES),
    failures: failuresIn(route),
    findings: [...new Map(remarks.map((remark) => [JSON.stringify(remark), remark])).values()].slice(0, MAX_FINDINGS),
  }
}

export const describeRemark = ({ from, class: kind, file, summary }: Remark): string =>
  `- ${from} (${kind})${file === null ? "" : ` ${file}`}: ${summary}`

/** A trajectory, ready to be searched. */
export interface Memory {
  readonly trajectory: Trajectory
  readonly terms: Terms
}

export const memoryOf = (trajectory: Trajectory): Memory => {
  const { title, files, findings } = trajectory
  const rest = [...files, ...findings.map(({ summary }) => summary)]
  return { trajectory, terms: termsOfText([title, title, ...rest].join("\n"), "code") }
}

/** The most similar trajectories, however old, and whether they went well or not. */
export const recall = (query: Query, memories: ReadonlyArray<Memory>): ReadonlyArray<Passage> => {
  const scores = relevance(
    query,
    memories.map(({ terms }) => terms),
  )
  const top = best(scores, RECALLED)
  return top
    .filter((place) => (scores[place] ?? 0) >= WEAKEST_MATCH * (scores[top[0] ?? 0] ?? 0))
    .flatMap((place) => memories[place]?.trajectory ?? [])
    .map(({ route_id, issue, title, outcome, reason, files, findings }) => ({
      source: route_id,
      text: [
        `Issue ${issue}, "${title}": ${outcome} (${reason})`,
        ...(files.length === 0 ? [] : [`Changed: ${files.join(", ")}`]),
        ...findings.map(describeRemark),
      ].join("\n"),
    }))
}
