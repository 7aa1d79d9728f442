import type { Issue, RefusedIssue } from "./issue.ts"
import { pausedUntil } from "./outage.ts"
import type { Decision } from "./route/events.ts"
import { isWork, nextStep, type Observation, stepAhead } from "./route/next-step.ts"
import { eventsOf, reasonOf, type Route } from "./route/route.ts"

/** One issue that a cycle attends to. */
export interface Task {
  readonly id: string
  /** Undefined if the tracker no longer offers it. Its route can then be settled, but not worked on. */
  readonly issue: Issue | undefined
  /** As the survey saw it; undefined for a new issue. It is read again after the claim. */
  readonly route: Route | undefined
  readonly decisions: ReadonlyArray<Decision>
  /** Its accepted change now conflicts with the default branch. */
  readonly conflicts: boolean
}

export interface Agenda {
  readonly tasks: ReadonlyArray<Task>
  readonly refused: ReadonlyArray<RefusedIssue>
  readonly waiting: ReadonlyArray<RefusedIssue>
}

export const NO_ROOM = "as many pull requests are open as github.max_open_prs allows"

export const reopens = ({ kind }: Decision): boolean => kind === "retry" || kind === "fix"

export const unheard = (route: Route | undefined, decisions: ReadonlyArray<Decision>): ReadonlyArray<Decision> => {
  const heard = new Set(route === undefined ? [] : eventsOf(route, "Decided").map(({ decision }) => decision.id))
  return decisions.filter(({ id }) => !heard.has(id))
}

/** Whether the task will run an agent, a test or a judge. */
export const needsWork = ({ issue, route, decisions, conflicts }: Task, observation: Observation): boolean =>
  issue !== undefined &&
  (route === undefined || conflicts || unheard(route, decisions).some(reopens) || isWork(stepAhead(route, observation)))

export const needsAttention = (task: Task, observation: Observation): boolean => {
  if (task.route === undefined || needsWork(task, observation)) return task.issue !== undefined
  const step = nextStep(task.route, observation)
  return unheard(task.route, task.decisions).length > 0 || (step.do !== "rest" && !isWork(step))
}

/** Bookkeeping first, then work already begun, then new issues. Routes that met an outage go last, so they starve nothing. */
export const inOrder = (tasks: ReadonlyArray<Task>, observation: Observation): ReadonlyArray<Task> => {
  const rank = (task: Task): number =>
    !needsWork(task, observation) ? 0 : task.route === undefined ? 2 : task.route.hold?.type === "Paused" ? 3 : 1
  return tasks
    .map((task) => ({ task, rank: rank(task), since: task.route?.hold?.at ?? "" }))
    .sort((a, b) => a.rank - b.rank || Number(a.since > b.since) - Number(a.since < b.since))
    .map(({ task }) => task)
}

/** Why a route that a cycle would otherwise go on with is left alone, if there is a reason to tell. */
export const whyWaiting = ({ id, issue, route }: Task, observation: Observation): ReadonlyArray<RefusedIssue> => {
  if (route === undefined) return []
  const until = pausedUntil(route) ?? ""
  if (until > observation.now) return [{ id, reason: `until ${until}, or \`school retry\`: ${reasonOf(route)}` }]
  const reason = "its route is unfinished, but the tracker no longer offers the issue; restore it, or cancel the route"
  return issue === undefined && isWork(stepAhead(route, observation)) ? [{ id, reason }] : []
}
