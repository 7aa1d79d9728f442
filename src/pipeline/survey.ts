import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { type Agenda, inOrder, needsAttention, reopens, type Task, unheard } from "../domain/agenda.ts"
import { type Standing, waitingOnDependencies } from "../domain/dependencies.ts"
import type { Issue, RefusedIssue } from "../domain/issue.ts"
import { isWork, stepAhead, type Observation } from "../domain/route/next-step.ts"
import { currentRound, reasonOf, type Route } from "../domain/route/route.ts"
import { isTerminal } from "../domain/route/states.ts"
import { latestByIssue, type RouteSummary } from "../domain/route/summary.ts"
import { BadInput, type Unavailable } from "../services/errors.ts"
import { Journal } from "../services/journal.ts"
import { Notifier } from "../services/notifier.ts"
import { Publisher } from "../services/publisher.ts"
import { Repository, type Tip } from "../services/repository.ts"
import { type Instruction, Tracker } from "../services/tracker.ts"
import { orWarn } from "./or-warn.ts"

export type SurveyServices = Journal | Notifier | Publisher | Repository | Tracker

export interface Survey extends Agenda {
  /** How many new issues the tracker has room for. */
  readonly room: number
}

/** Whether the default branch now holds the route's branch, or conflicts with it. A person may have added to the branch. */
const standingOf = (route: Route, tip: Tip): Effect.Effect<"merged" | "clean" | "conflict", Unavailable, Repository> =>
  Effect.gen(function* () {
    const { published, state } = route
    if (published === null || isTerminal(state) || currentRound(route)?.dispatch.base === tip.commit) return "clean"
    const repository = yield* Repository
    const known = (yield* repository.resolve(published.commit)) !== null
    const standing = known ? yield* repository.standing(published.commit, tip.commit) : "conflict"
    if (standing !== "conflict") return standing
    const head = yield* repository.branchHead(published.branch)
    return head === null ? "clean" : yield* repository.standing(head, tip.commit)
  })

const blockedByDependencies = (
  fresh: ReadonlyArray<Issue>,
  latest: ReadonlyMap<string, RouteSummary>,
  justMerged: ReadonlySet<string>,
): Effect.Effect<ReadonlyArray<RefusedIssue>, Unavailable, Tracker> =>
  Effect.gen(function* () {
    const listed = new Set(fresh.map(({ id }) => id))
    const needed = new Set(fresh.flatMap(({ dependsOn }) => dependsOn))
    const unsure = [...needed].filter((id) => !listed.has(id) && (latest.get(id)?.state ?? "failed") === "failed")
    const done = new Set(yield* Effect.filter(unsure, (yield* Tracker).isDone))
    return waitingOnDependencies(fresh, (id): Standing => {
      const route = latest.get(id)
      if (justMerged.has(id) || done.has(id) || route?.delivered === true) return "delivered"
      return route?.state === "failed" ? "failed" : route !== undefined || listed.has(id) ? "open" : "unknown"
    })
  })

const whyWaiting = ({ id, issue, route }: Task, observation: Observation): ReadonlyArray<RefusedIssue> => {
  if (route?.hold?.type === "Paused" && (route.hold.retry_at ?? "") > observation.now)
    return [{ id, reason: `until ${route.hold.retry_at}: ${reasonOf(route)}` }]
  const orphaned = route !== undefined && issue === undefined && isWork(stepAhead(route, observation))
  return orphaned
    ? [
        {
          id,
          reason:
            "its route is unfinished, but the tracker no longer offers the issue; restore it, or cancel the route",
        },
      ]
    : []
}

/** What a cycle would attend to now. It changes nothing. `only` narrows it to those issues. */
export const survey = (
  observation: Observation,
  only: ReadonlyArray<string> | undefined,
): Effect.Effect<Survey, BadInput | Unavailable, SurveyServices> =>
  Effect.gen(function* () {
    const [journal, tracker] = [yield* Journal, yield* Tracker]
    const tip = yield* (yield* Repository).tip
    const asked = (id: string): boolean => only?.includes(id) ?? true
    const index = yield* journal.index
    const latest = latestByIssue(index)
    const unsettled = yield* journal.read(
      index.filter((summary) => !summary.settled && latest.get(summary.issue) === summary).map(({ bead }) => bead),
    )
    const open = unsettled.filter(({ opened }) => asked(opened.issue))
    const routes = new Map(open.map((route) => [route.opened.issue, route]))

    const standings = new Map(
      yield* Effect.forEach(routes, ([id, route]) =>
        Effect.map(standingOf(route, tip), (standing) => [id, standing] as const),
      ),
    )
    const said = [
      ...(yield* tracker.instructions(open)),
      ...((yield* orWarn((yield* Notifier).replies(open))) ?? []),
    ].filter(({ issue }) => asked(issue))
    const justMerged = new Set(said.filter(({ decision }) => decision.kind === "merged").map(({ issue }) => issue))
    const merges = [...standings].flatMap(([issue, standing]): ReadonlyArray<Instruction> => {
      if (standing !== "merged" || justMerged.has(issue)) return []
      justMerged.add(issue)
      return [
        {
          issue,
          decision: { id: `merged-${tip.commit}`, kind: "merged", by: "a person", text: `it is in ${tip.branch}` },
        },
      ]
    })
    const decisions = new Map<string, Array<Instruction["decision"]>>()
    for (const { issue, decision } of [...said, ...merges])
      decisions.set(issue, [...(decisions.get(issue) ?? []), decision])
    for (const [id, heard] of decisions) {
      const ended = routes.has(id) || !heard.some(reopens) ? undefined : yield* journal.latest(id)
      if (ended !== undefined && unheard(ended, heard).length > 0) routes.set(id, ended)
    }

    const { issues, refused } = yield* tracker.ready((id) => asked(id) && (routes.has(id) || !latest.has(id)))
    const offered = new Map(issues.map((issue) => [issue.id, issue]))
    const unknown = only?.find((id) => !offered.has(id) && !latest.has(id) && !refused.some((issue) => issue.id === id))
    if (unknown !== undefined)
      return yield* new BadInput({
        problem: `There is no ready issue "${unknown}".`,
        fix: "Run `school plan` to see those that are.",
      })
    const fresh = issues.filter(({ id }) => !latest.has(id))
    const blocked = yield* blockedByDependencies(fresh, latest, justMerged)
    const blockedIds = new Set(blocked.map(({ id }) => id))
    const all = [...routes.keys(), ...fresh.map(({ id }) => id).filter((id) => !blockedIds.has(id))].map((id): Task => {
      const route = routes.get(id)
      const conflicts = standings.get(id) === "conflict" && route?.state === "accepted" && !justMerged.has(id)
      return { id, issue: offered.get(id), route, decisions: decisions.get(id) ?? [], conflicts }
    })
    const [idle, tasks] = Arr.partition(all, (task) => needsAttention(task, observation))
    const ending = ({ opened }: Route): boolean => justMerged.has(opened.issue)
    return {
      tasks: inOrder(tasks, observation),
      refused,
      waiting: [...blocked, ...idle.flatMap((task) => whyWaiting(task, observation))],
      room: fresh.length === 0 ? 0 : yield* (yield* Publisher).room(unsettled.filter((route) => !ending(route))),
    }
  })
