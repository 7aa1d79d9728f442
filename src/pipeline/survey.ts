import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { type Agenda, inOrder, needsAttention, reopens, type Task, unheard, whyWaiting } from "../domain/agenda.ts"
import { type Standing, waitingOnDependencies } from "../domain/dependencies.ts"
import type { Issue, RefusedIssue } from "../domain/issue.ts"
import { knownOutage, type Outages } from "../domain/outage.ts"
import type { Observation } from "../domain/route/next-step.ts"
import { latestByIssue, type RouteSummary } from "../domain/route/summary.ts"
import { BadInput, type Unavailable } from "../services/errors.ts"
import { Journal } from "../services/journal.ts"
import type { Notifier } from "../services/notifier.ts"
import { Publisher } from "../services/publisher.ts"
import type { Repository } from "../services/repository.ts"
import { Tracker } from "../services/tracker.ts"
import { newsOf } from "./news.ts"

export type SurveyServices = Journal | Notifier | Publisher | Repository | Tracker

export interface Survey extends Agenda {
  /** How many new issues the tracker has room for. */
  readonly room: number
  /** What earlier cycles learned of an outage that still lasts. */
  readonly outages: Outages
}

const blockedByDependencies = (
  fresh: ReadonlyArray<Issue>,
  latest: ReadonlyMap<string, RouteSummary>,
  merged: ReadonlySet<string>,
  narrowed: boolean,
): Effect.Effect<ReadonlyArray<RefusedIssue>, BadInput | Unavailable, Tracker> =>
  Effect.gen(function* () {
    const tracker = yield* Tracker
    const needed = new Set(fresh.flatMap(({ dependsOn }) => dependsOn))
    const unlisted =
      narrowed && needed.size > 0 ? (yield* tracker.ready((id) => needed.has(id) && !latest.has(id))).issues : []
    const listed = new Set([...fresh, ...unlisted].map(({ id }) => id))
    const unsure = [...needed].filter((id) => !listed.has(id) && (latest.get(id)?.state ?? "failed") === "failed")
    const done = new Set(yield* Effect.filter(unsure, tracker.isDone))
    return waitingOnDependencies(fresh, (id): Standing => {
      const route = latest.get(id)
      if (merged.has(id) || done.has(id) || route?.delivered === true) return "delivered"
      return route?.state === "failed" ? "failed" : route !== undefined || listed.has(id) ? "open" : "unknown"
    })
  })

/** What a cycle would attend to now. It changes nothing. `only` narrows it to those issues. */
export const survey = (
  observation: Observation,
  only: ReadonlyArray<string> | undefined,
): Effect.Effect<Survey, BadInput | Unavailable, SurveyServices> =>
  Effect.gen(function* () {
    const journal = yield* Journal
    const asked = (id: string): boolean => only?.includes(id) ?? true
    const index = yield* journal.index
    const latest = latestByIssue(index)
    const open = yield* journal.read(
      index.filter((summary) => !summary.settled && latest.get(summary.issue) === summary).map(({ bead }) => bead),
    )
    const { decisions, merged, conflicting } = yield* newsOf(open, asked)
    const routes = new Map(open.filter(({ opened }) => asked(opened.issue)).map((route) => [route.opened.issue, route]))
    for (const [id, heard] of decisions) {
      const ended = routes.has(id) || !heard.some(reopens) ? undefined : yield* journal.latest(id)
      if (ended !== undefined && unheard(ended, heard).length > 0) routes.set(id, ended)
    }

    const { issues, refused } = yield* (yield* Tracker).ready((id) => asked(id) && (routes.has(id) || !latest.has(id)))
    const offered = new Map(issues.map((issue) => [issue.id, issue]))
    const unknown = only?.find((id) => !offered.has(id) && !latest.has(id) && !refused.some((issue) => issue.id === id))
    if (unknown !== undefined)
      return yield* new BadInput({
        problem: `There is no ready issue "${unknown}".`,
        fix: "Run `school plan` to see those that are.",
      })

    const fresh = issues.filter(({ id }) => !latest.has(id))
    const blocked = yield* blockedByDependencies(fresh, latest, merged, only !== undefined)
    const ids = new Set([...routes.keys(), ...fresh.map(({ id }) => id)])
    for (const { id } of blocked) ids.delete(id)
    const all = [...ids].map((id): Task => ({
      id,
      issue: offered.get(id),
      route: routes.get(id),
      decisions: decisions.get(id) ?? [],
      conflicts: conflicting.has(id),
    }))
    const [idle, tasks] = Arr.partition(all, (task) => needsAttention(task, observation))
    const named = (only ?? []).flatMap((id) => {
      const state = tasks.some((task) => task.id === id) ? undefined : latest.get(id)?.state
      return state === "accepted" || state === "blocked" || state === "closed" || state === "failed"
        ? [{ id, reason: `its route is ${state}; \`school explain\` says what can follow` }]
        : []
    })
    const staying = open.filter(({ opened }) => !merged.has(opened.issue))
    return {
      tasks: inOrder(tasks, observation),
      refused,
      waiting: [...blocked, ...idle.flatMap((task) => whyWaiting(task, observation)), ...named],
      room: fresh.length === 0 ? Infinity : yield* (yield* Publisher).room(staying),
      outages: knownOutage(
        staying.filter(({ opened }) => !decisions.has(opened.issue)),
        observation.config.agents.length,
        observation.now,
      ),
    }
  })
