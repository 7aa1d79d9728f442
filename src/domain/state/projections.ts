import * as S from "effect/Schema"
import { CrewBlock } from "../dispatch.ts"
import { byText } from "../learning/scores.ts"
import { CREW_STATUS } from "../route/fold.ts"
import { attemptsUsed, reasonOf, type Route } from "../route/route.ts"
import { routeId, viewOf } from "../route/view.ts"
import type { IndexEntry } from "./entries.ts"

const FINISHED_CREWS_KEPT = 200

/** The task's record of deliverable, findings and verdicts. */
export const bookbagOf = ({ opened, classified, state, rounds }: Route): object => ({
  bead: opened.bead,
  route_id: routeId(opened.bead),
  issue: opened.issue,
  title: opened.title,
  deliverable: classified.deliverable,
  state,
  rounds: rounds.map(({ dispatch, artifact, gate, sensor, reviews, accepted, waived }) => ({
    work: dispatch.id,
    agent: dispatch.agent,
    artifact,
    gate: gate && { project_gate: gate.project_gate, reason: gate.reason, findings: gate.findings },
    entire: sensor,
    ...reviews,
    accepted,
    waived,
  })),
})

export interface CrewRun {
  readonly crew_id: string
  readonly issue: string
  readonly status: CrewBlock["status"]
  readonly started_at: string
  readonly worktree_present: boolean
}

export const crewRunsOf = ({ opened, rounds }: Route): ReadonlyArray<CrewRun> =>
  rounds.flatMap(({ dispatch: { crew_id }, startedAt, outcome }) =>
    crew_id === null
      ? []
      : {
          crew_id,
          issue: opened.issue,
          status: outcome === null ? "running" : CREW_STATUS[outcome.ending],
          started_at: startedAt,
          worktree_present: outcome === null || !(outcome.teardown_ok ?? outcome.ending === "spawn_failure"),
        },
  )

/** A sweep holds no claim, and so cannot journal. It leaves a document here for each crew that it tears down. */
export const SWEPT_CREWS = "swept_crews"
export const sweptCrewPath = (crewId: string): string => `${SWEPT_CREWS}/${crewId}.json`

const isSweepNote = S.is(CrewBlock.pick("status"))

const afterSweep = (run: CrewRun, note: unknown): CrewRun =>
  isSweepNote(note)
    ? { ...run, status: run.status === "running" ? note.status : run.status, worktree_present: false }
    : run

/** The registry with these runs added or brought up to date. A run that may still have a worktree is never dropped. */
export const withCrewRuns = (
  registry: ReadonlyArray<CrewRun>,
  runs: ReadonlyArray<CrewRun>,
  swept: ReadonlyMap<string, unknown>,
): ReadonlyArray<CrewRun> => {
  const all = [...new Map([...registry, ...runs].map((run) => [`${run.started_at} ${run.crew_id}`, run]))]
    .sort(([a], [b]) => byText(a, b))
    .map(([, run]) => afterSweep(run, swept.get(sweptCrewPath(run.crew_id))))
  const dropped = new Set(all.filter((run) => !run.worktree_present).slice(0, -FINISHED_CREWS_KEPT))
  return all.filter((run) => !dropped.has(run))
}

/** The cycle that last worked on any route. */
export const latestCycle = (index: ReadonlyArray<IndexEntry>): string | null =>
  index.reduce<IndexEntry["cycle"]>(
    (latest, { cycle }) =>
      cycle && (!latest || (byText(cycle.at, latest.at) || byText(cycle.id, latest.id)) > 0) ? cycle : latest,
    undefined,
  )?.id ?? null

const inOrder = (routes: ReadonlyArray<Route>): ReadonlyArray<Route> =>
  routes.toSorted((a, b) => byText(a.opened.at, b.opened.at) || byText(a.opened.bead, b.opened.bead))

export const lastRunOf = (cycle: string | null, routes: ReadonlyArray<Route>): object => ({
  cycle_session_id: cycle,
  results: inOrder(routes).map(viewOf),
})

export const retryIssuesOf = (routes: ReadonlyArray<Route>): ReadonlyArray<object> =>
  inOrder(routes).map((route) => ({
    issue: route.opened.issue,
    route_id: routeId(route.opened.bead),
    attempt: attemptsUsed(route),
    reason: reasonOf(route),
    retry_at: route.hold?.type === "Paused" ? route.hold.retry_at : null,
  }))
